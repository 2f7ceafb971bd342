#pragma once

#include <span>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/math/quantized/rounded_rows.hpp"

namespace askbench {

/// A positive definite kernel on the items of a pool, fitted to the pool without any label.
///
/// Each item has a profile: its coordinates along the pool's leading directions, partly whitened,
/// on the unit sphere. Profiles at a cosine of c have the likeness ((1 + c) / 2)^3. Sparse rows add
/// their own cosine to that, and those with few words count for less, as they say less.
class PoolKernel {
 public:
  /// The pool must outlive this.
  explicit PoolKernel(const Matrix& pool);

  /// That of each item with itself.
  std::span<const float> diagonal() const { return diagonal_; }
  /// Writes that of every item with this one.
  void column(std::uint32_t item, std::span<float> likeness) const;

 private:
  void index_words(const SparseRows& rows, std::size_t columns);

  SparseRows words_;  ///< Sparse rows at unit length; none if the pool is dense.
  SparseRows postings_;
  std::vector<float> weights_;
  RoundedRows profiles_{0, 0};
  std::vector<float> units_;  ///< What makes each rounded profile's length 1.
  std::vector<std::uint32_t> all_;
  std::vector<float> diagonal_;
};

}  // namespace askbench
