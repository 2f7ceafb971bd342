#pragma once

#include <span>

#include "sim/math/buffer.hpp"
#include "sim/math/matrix.hpp"

namespace askbench {

/// Whether a matrix's values stay in a core's own cache.
bool is_small(const Matrix& matrix);

/// A copy of a matrix by column, so that a vector loop takes a row in each lane.
class Columns {
 public:
  /// Whether that pays: the matrix is small and dense, and its rows are the shorter side.
  static bool suit(const Matrix& matrix);

  explicit Columns(const Matrix& matrix);

  /// The rows, padded with zeros to whole cache lines.
  std::size_t height() const { return height_; }
  std::span<double> operator[](std::size_t column) {
    return std::span(values_).subspan(column * height_, height_);
  }

 private:
  std::size_t height_;
  AlignedReals values_;
};

}  // namespace askbench
