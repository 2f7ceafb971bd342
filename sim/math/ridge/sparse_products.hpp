#pragma once

#include <functional>
#include <span>

#include "sim/math/matrix.hpp"

namespace askbench {

/// The products of some consecutive rows with several vectors.
struct ProductBlock {
  const double* products;
  std::size_t rows;
  std::size_t pitch;

  const double& operator()(std::size_t row, std::size_t vector) const {
    return products[row * pitch + vector];
  }
};

constexpr std::size_t most_sparse_factors = 32;

/// The products of every row with up to `most_sparse_factors` vectors, in one pass, and to the bit
/// as `SparseRows::dot` gives them. `take` gets each block in turn, after the index of its first
/// row.
void sparse_products(const SparseRows& rows, std::span<const std::span<const double>> vectors,
                     const std::function<void(std::size_t, const ProductBlock&)>& take);

}  // namespace askbench
