#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/threads/cache.hpp"

namespace askbench {

/// Rows that hold only their non-zero values, in rising order of column.
struct SparseRows {
  std::vector<std::size_t> starts{0};
  std::vector<std::uint32_t> columns;
  std::vector<double> values;

  std::size_t size() const { return starts.size() - 1; }
  void push(std::uint32_t column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  /// Pushes the values that are not 0.
  void push_dense(std::span<const double> dense) {
    for (std::uint32_t column = 0; column < dense.size(); ++column) {
      if (dense[column] != 0) push(column, dense[column]);
    }
  }
  void end_row() { starts.push_back(values.size()); }

  std::span<const std::uint32_t> columns_of(std::size_t row) const {
    return std::span(columns).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  std::span<const double> values_of(std::size_t row) const {
    return std::span(values).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  /// A row for each of the first `width` columns.
  SparseRows transposed(std::size_t width) const;
  double dot(std::size_t row, std::span<const double> dense) const;
  /// dense += factor * row
  void add_to(std::size_t row, double factor, std::span<double> dense) const;
};

/// An immutable table of finite numbers, read a row at a time. How a row is stored or computed is
/// its own affair: bytes in a mapped file, with transforms applied as they are read, need no copy.
class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns) {}
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  virtual ~Matrix() = default;

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  /// Writes a row's `columns()` values. Thread-safe.
  virtual void read(std::size_t row, std::span<double> values) const = 0;
  /// The rows, if they are held sparsely.
  virtual const SparseRows* sparse() const { return nullptr; }

  std::vector<double> row(std::size_t row) const;
  /// Indexes of this matrix, built once for all the trials that share it.
  const Cache& derived() const { return derived_; }

 private:
  std::size_t rows_;
  std::size_t columns_;
  Cache derived_;
};

class DenseMatrix final : public Matrix {
 public:
  /// `values` holds the rows one after another.
  DenseMatrix(std::size_t columns, std::vector<double> values)
      : DenseMatrix(std::make_shared<const std::vector<double>>(std::move(values)), columns) {}
  /// The same, in memory that `owner` keeps alive.
  DenseMatrix(std::size_t columns, std::span<const double> values,
              std::shared_ptr<const void> owner)
      : Matrix(values.size() / columns, columns), values_(values), owner_(std::move(owner)) {}

  void read(std::size_t row, std::span<double> values) const override;

 private:
  DenseMatrix(const std::shared_ptr<const std::vector<double>>& values, std::size_t columns)
      : DenseMatrix(columns, *values, values) {}

  std::span<const double> values_;
  std::shared_ptr<const void> owner_;
};

class SparseMatrix final : public Matrix {
 public:
  SparseMatrix(std::size_t columns, SparseRows rows)
      : Matrix(rows.size(), columns), rows_(std::move(rows)) {}

  void read(std::size_t row, std::span<double> values) const override;
  const SparseRows* sparse() const override { return &rows_; }

 private:
  SparseRows rows_;
};

/// The lengths of a matrix's longest row, and of its shortest that is not zero. Both are 0 if all
/// are.
struct RowLengths {
  double shortest = 0;
  double longest = 0;
};
const RowLengths& row_lengths(const Matrix& matrix);

/// The columns whose weight is not 0, each times its weight. Sparse rows stay sparse, and dense
/// ones are not copied.
std::shared_ptr<const Matrix> weigh_columns(std::shared_ptr<const Matrix> matrix,
                                            std::span<const double> weights);

/// Some rows of a matrix, in the order given. Dense rows are not copied.
std::shared_ptr<const Matrix> select_rows(std::shared_ptr<const Matrix> matrix,
                                          std::vector<std::uint32_t> rows);

/// Some columns of a matrix, in the order given, as a dense view.
std::shared_ptr<const Matrix> select_columns(std::shared_ptr<const Matrix> matrix,
                                             std::vector<std::uint32_t> columns);

/// The rows of one matrix and then those of another as wide. Dense rows are not copied.
std::shared_ptr<const Matrix> stack(std::shared_ptr<const Matrix> top,
                                    std::shared_ptr<const Matrix> bottom);

}  // namespace askbench
