#include "sim/math/matrix.hpp"

#include <algorithm>
#include <numeric>

#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

class SomeRows final : public Matrix {
 public:
  SomeRows(std::shared_ptr<const Matrix> whole, std::vector<std::uint32_t> chosen)
      : Matrix(chosen.size(), whole->columns()),
        whole_(std::move(whole)),
        chosen_(std::move(chosen)) {}

  void read(std::size_t row, std::span<double> values) const override {
    whole_->read(chosen_[row], values);
  }

 private:
  std::shared_ptr<const Matrix> whole_;
  std::vector<std::uint32_t> chosen_;
};

class SomeColumns final : public Matrix {
 public:
  /// Each is multiplied by its weight.
  SomeColumns(std::shared_ptr<const Matrix> whole, std::vector<std::uint32_t> chosen,
              std::vector<double> weights)
      : Matrix(whole->rows(), chosen.size()),
        whole_(std::move(whole)),
        chosen_(std::move(chosen)),
        weights_(std::move(weights)) {}

  void read(std::size_t row, std::span<double> values) const override {
    const std::vector<double> all = whole_->row(row);
    std::ranges::transform(
        chosen_, weights_, values.begin(),
        [&](std::uint32_t column, double weight) { return weight * all[column]; });
  }

 private:
  std::shared_ptr<const Matrix> whole_;
  std::vector<std::uint32_t> chosen_;
  std::vector<double> weights_;
};

class Stack final : public Matrix {
 public:
  Stack(std::shared_ptr<const Matrix> top, std::shared_ptr<const Matrix> bottom)
      : Matrix(top->rows() + bottom->rows(), top->columns()),
        top_(std::move(top)),
        bottom_(std::move(bottom)) {}

  void read(std::size_t row, std::span<double> values) const override {
    if (row < top_->rows()) {
      top_->read(row, values);
    } else {
      bottom_->read(row - top_->rows(), values);
    }
  }

 private:
  std::shared_ptr<const Matrix> top_;
  std::shared_ptr<const Matrix> bottom_;
};

void append_row(const SparseRows& from, std::size_t row, SparseRows& to) {
  std::ranges::copy(from.columns_of(row), std::back_inserter(to.columns));
  std::ranges::copy(from.values_of(row), std::back_inserter(to.values));
  to.end_row();
}

}  // namespace

SparseRows SparseRows::transposed(std::size_t width) const {
  SparseRows other{std::vector<std::size_t>(width + 1), columns, values};
  for (const std::uint32_t column : columns) ++other.starts[column + 1];
  std::partial_sum(other.starts.begin(), other.starts.end(), other.starts.begin());
  std::vector<std::size_t> next = other.starts;
  for (std::uint32_t row = 0; row < size(); ++row) {
    for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
      const std::size_t place = next[columns[i]]++;
      other.columns[place] = row;
      other.values[place] = values[i];
    }
  }
  return other;
}

double SparseRows::dot(std::size_t row, std::span<const double> dense) const {
  double sum = 0;
  for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * dense[columns[i]];
  return sum;
}

void SparseRows::add_to(std::size_t row, double factor, std::span<double> dense) const {
  for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
    dense[columns[i]] += factor * values[i];
  }
}

std::vector<double> Matrix::row(std::size_t row) const {
  std::vector<double> values(columns());
  read(row, values);
  return values;
}

void DenseMatrix::read(std::size_t row, std::span<double> values) const {
  std::ranges::copy(values_.subspan(row * columns(), columns()), values.begin());
}

void SparseMatrix::read(std::size_t row, std::span<double> values) const {
  std::ranges::fill(values, 0);
  rows_.add_to(row, 1, values);
}

const RowLengths& row_lengths(const Matrix& matrix) {
  return matrix.derived().get("", [&] {
    RowLengths lengths;
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      const double size = matrix.sparse() != nullptr ? length(matrix.sparse()->values_of(row))
                                                     : length(matrix.row(row));
      if (size > 0 && (lengths.longest == 0 || size < lengths.shortest)) lengths.shortest = size;
      lengths.longest = std::max(lengths.longest, size);
    }
    return lengths;
  });
}

std::shared_ptr<const Matrix> weigh_columns(std::shared_ptr<const Matrix> matrix,
                                            std::span<const double> weights) {
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> places(weights.size());
  for (std::uint32_t column = 0; column < weights.size(); ++column) {
    places[column] = static_cast<std::uint32_t>(kept.size());
    if (weights[column] != 0) kept.push_back(column);
  }
  if (const SparseRows* sparse = matrix->sparse()) {
    SparseRows rows;
    for (std::size_t row = 0; row < matrix->rows(); ++row) {
      for (std::size_t i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i) {
        const std::uint32_t column = sparse->columns[i];
        if (weights[column] != 0) rows.push(places[column], weights[column] * sparse->values[i]);
      }
      rows.end_row();
    }
    return std::make_shared<SparseMatrix>(kept.size(), std::move(rows));
  }
  std::vector<double> factors(weights.begin(), weights.end());
  std::erase(factors, 0);
  return std::make_shared<SomeColumns>(std::move(matrix), std::move(kept), std::move(factors));
}

std::shared_ptr<const Matrix> select_rows(std::shared_ptr<const Matrix> matrix,
                                          std::vector<std::uint32_t> rows) {
  if (matrix->sparse() == nullptr) {
    return std::make_shared<SomeRows>(std::move(matrix), std::move(rows));
  }
  SparseRows chosen;
  for (const std::uint32_t row : rows) append_row(*matrix->sparse(), row, chosen);
  return std::make_shared<SparseMatrix>(matrix->columns(), std::move(chosen));
}

std::shared_ptr<const Matrix> select_columns(std::shared_ptr<const Matrix> matrix,
                                             std::vector<std::uint32_t> columns) {
  std::vector<double> ones(columns.size(), 1);
  return std::make_shared<SomeColumns>(std::move(matrix), std::move(columns), std::move(ones));
}

std::shared_ptr<const Matrix> stack(std::shared_ptr<const Matrix> top,
                                    std::shared_ptr<const Matrix> bottom) {
  if (top->sparse() == nullptr || bottom->sparse() == nullptr) {
    return std::make_shared<Stack>(std::move(top), std::move(bottom));
  }
  SparseRows both = *top->sparse();
  for (std::size_t row = 0; row < bottom->rows(); ++row) append_row(*bottom->sparse(), row, both);
  return std::make_shared<SparseMatrix>(top->columns(), std::move(both));
}

}  // namespace askbench
