#pragma once

#include <span>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/math/quantized/rounded_rows.hpp"

namespace askbench {

/// A positive definite kernel on the items of a pool, fitted to the pool without any label. It does
/// not depend on the order of the rows.
///
/// An item's profile is its coordinates, centred, with a constant one added. For profiles whose
/// cosine is c, the kernel is ((1 + c) / 2)^3.
///
/// A dense pool's coordinates lie along its 31, 63, 95 or 127 leading directions, or are its own
/// columns if it has fewer than 128 columns or 512 rows. Each is divided by its variance^0.35.
///
/// A sparse pool's coordinates lie along 31 topics, of the words that several rows have. Its kernel
/// is a quarter of the above, plus the cosine of the rows themselves, times a weight for each row
/// that is lower if it has few words.
class PoolKernel {
 public:
  /// The pool must outlive this.
  explicit PoolKernel(const Matrix& pool);

  /// The kernel's diagonal, k(x, x).
  std::span<const float> diagonal() const { return diagonal_; }
  /// Writes k(x, item) for every item x.
  void column(std::uint32_t item, std::span<float> values) const;

 private:
  void index_words(const SparseRows& rows, std::size_t columns);

  SparseRows words_;     ///< Sparse rows at unit length; none if the pool is dense.
  SparseRows postings_;  ///< Their transpose: the rows that have each word.
  std::vector<float> weights_;
  RoundedRows profiles_{0, 0};
  std::vector<float> units_;  ///< The reciprocal of each rounded profile's length.
  std::vector<std::uint32_t> all_;
  std::vector<float> diagonal_;
};

}  // namespace askbench
