#include "sim/math/columns.hpp"

namespace askbench {

bool is_small(const Matrix& matrix) { return matrix.rows() * matrix.columns() <= 100'000; }

bool Columns::suit(const Matrix& matrix) {
  return matrix.sparse() == nullptr && is_small(matrix) && matrix.columns() <= matrix.rows();
}

Columns::Columns(const Matrix& matrix)
    : height_(round_up(matrix.rows(), reals_per_line)), values_(height_ * matrix.columns()) {
  std::vector<double> x(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read(row, x);
    for (std::size_t j = 0; j < x.size(); ++j) values_[j * height_ + row] = x[j];
  }
}

}  // namespace askbench
