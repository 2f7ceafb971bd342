#pragma once

#include <span>
#include <vector>

#include "sim/math/matrix.hpp"

namespace askbench {

/// Gives the rows of any matrix as dense ones. A sparse row costs only as much as its values.
class CellReader {
 public:
  explicit CellReader(const Matrix& matrix) : matrix_(matrix), cells_(matrix.columns()) {}

  /// Valid until the next call.
  std::span<const double> row(std::size_t row) {
    const SparseRows* sparse = matrix_.sparse();
    if (sparse == nullptr) {
      matrix_.read(row, cells_);
      return cells_;
    }
    for (const std::uint32_t column : written_) cells_[column] = 0;
    written_ = sparse->columns_of(row);
    sparse->add_to(row, 1, cells_);
    return cells_;
  }

 private:
  const Matrix& matrix_;
  std::vector<double> cells_;
  std::span<const std::uint32_t> written_;
};

}  // namespace askbench
