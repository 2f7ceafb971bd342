#include "oracles/data/transforms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracles/data/principal_components.hpp"
#include "sim/math/kernels.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

using MatrixPtr = std::shared_ptr<const Matrix>;
using RowMap = std::function<void(std::span<double>)>;

constexpr std::size_t most_densified = std::size_t{1} << 30U;

class MappedRows final : public Matrix {
 public:
  MappedRows(MatrixPtr source, RowMap map)
      : Matrix(source->rows(), source->columns()),
        source_(std::move(source)),
        map_(std::move(map)) {}

  void read(std::size_t row, std::span<double> values) const override {
    source_->read(row, values);
    map_(values);
  }

 private:
  MatrixPtr source_;
  RowMap map_;
};

/// Divides each row by a measure of its non-zero values. A row that measures 0 stays as it is.
Transform row_scaling(double (*measure)(std::span<const double>)) {
  return [measure](MatrixPtr matrix) -> MatrixPtr {
    const auto scale = [measure](std::span<double> row) {
      if (const double divisor = measure(row); divisor != 0) divide(row, divisor);
    };
    if (matrix->sparse() == nullptr) return std::make_shared<MappedRows>(std::move(matrix), scale);
    SparseRows rows = *matrix->sparse();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      scale(std::span(rows.values).subspan(rows.starts[row], rows.values_of(row).size()));
    }
    return std::make_shared<SparseMatrix>(matrix->columns(), std::move(rows));
  };
}

double row_sum(std::span<const double> row) { return std::accumulate(row.begin(), row.end(), 0.0); }

/// The mean of each column after `map`.
std::vector<double> column_means(const Matrix& matrix, const RowMap& map) {
  std::vector<double> row(matrix.columns());
  std::vector<double> sums(matrix.columns());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    matrix.read(i, row);
    map(row);
    add_scaled(1, row, sums);
  }
  divide(sums, static_cast<double>(matrix.rows()));
  return sums;
}

RowMap subtracting(std::vector<double> centre) {
  return [centre = std::move(centre)](std::span<double> row) { add_scaled(-1, centre, row); };
}

std::vector<double> centre_of(const Matrix& matrix) {
  // Summed as differences from the first row, so that a constant column becomes exactly 0.
  std::vector<double> centre = matrix.row(0);
  add_scaled(1, column_means(matrix, subtracting(centre)), centre);
  return centre;
}

RowMap standardizing(const Matrix& matrix) {
  const RowMap centre = subtracting(centre_of(matrix));
  std::vector<double> deviations = column_means(matrix, [&](std::span<double> row) {
    centre(row);
    for (double& value : row) value *= value;
  });
  for (double& deviation : deviations) deviation = deviation > 0 ? std::sqrt(deviation) : 1;
  return [centre, deviations = std::move(deviations)](std::span<double> row) {
    centre(row);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] /= deviations[j];
  };
}

/// Each row's coordinates along the directions, measured from the centre.
MatrixPtr projected(const Matrix& matrix, std::span<const double> centre,
                    std::span<const double> directions) {
  const std::size_t columns = centre.size();
  const std::size_t count = directions.size() / columns;
  const auto direction = [&](std::size_t j) { return directions.subspan(j * columns, columns); };
  std::vector<double> shifts(count);
  for (std::size_t j = 0; j < count; ++j) shifts[j] = dot(direction(j), centre);
  std::vector<double> values(matrix.rows() * count);
  const SparseRows* sparse = matrix.sparse();
  for_each_block(matrix.rows(), 256, [&](std::size_t begin, std::size_t end) {
    std::vector<double> row(columns);
    for (std::size_t i = begin; i < end; ++i) {
      if (sparse == nullptr) {
        matrix.read(i, row);
        add_scaled(-1, centre, row);
      }
      for (std::size_t j = 0; j < count; ++j) {
        values[i * count + j] =
            sparse == nullptr ? dot(row, direction(j)) : sparse->dot(i, direction(j)) - shifts[j];
      }
    }
  });
  return std::make_shared<DenseMatrix>(count, std::move(values));
}

Transform fit_pca(const Value& count, const Matrix& matrix) {
  const std::size_t most =
      std::min({matrix.columns(), matrix.rows() - 1, most_densified / 4 / matrix.columns(),
                most_densified / matrix.rows()});
  if (count.count() > most) {
    count.expected(
        fmt::format("at most {} for {} rows of {} columns", most, matrix.rows(), matrix.columns()));
  }
  std::vector<double> centre(matrix.columns());
  if (const SparseRows* sparse = matrix.sparse()) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) sparse->add_to(row, 1, centre);
    divide(centre, static_cast<double>(matrix.rows()));
  } else {
    centre = centre_of(matrix);
  }
  return [centre, directions = principal_components(matrix, centre, count.count())](
             const MatrixPtr& rows) { return projected(*rows, centre, directions); };
}

/// The mean of each column's values that are not NaN.
std::vector<double> means_of_present(const std::vector<Table>& tables) {
  const std::size_t columns = tables[0].features->columns();
  std::vector<double> sums(columns);
  std::vector<std::size_t> missing(columns);
  const auto add = [&](std::size_t column, double value) {
    if (std::isnan(value)) {
      ++missing[column];
    } else {
      sums[column] += value;
    }
  };
  std::size_t rows = 0;
  std::vector<double> values(columns);
  for (const Table& table : tables) {
    rows += table.rows();
    if (const SparseRows* sparse = table.features->sparse()) {
      for (std::size_t i = 0; i < sparse->values.size(); ++i)
        add(sparse->columns[i], sparse->values[i]);
      continue;
    }
    for (std::size_t row = 0; row < table.rows(); ++row) {
      table.features->read(row, values);
      for (std::size_t j = 0; j < columns; ++j) add(j, values[j]);
    }
  }
  for (std::size_t j = 0; j < columns; ++j) {
    if (missing[j] < rows) sums[j] /= static_cast<double>(rows - missing[j]);
  }
  return sums;
}

MatrixPtr with_fill_values(MatrixPtr matrix, const std::vector<double>& fills) {
  const SparseRows* sparse = matrix->sparse();
  if (sparse == nullptr) {
    return std::make_shared<MappedRows>(std::move(matrix), [fills](std::span<double> row) {
      for (std::size_t j = 0; j < row.size(); ++j) row[j] = std::isnan(row[j]) ? fills[j] : row[j];
    });
  }
  SparseRows rows;
  for (std::size_t row = 0; row < sparse->size(); ++row) {
    for (std::size_t i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i) {
      const std::uint32_t column = sparse->columns[i];
      const double value = std::isnan(sparse->values[i]) ? fills[column] : sparse->values[i];
      if (value != 0) rows.push(column, value);
    }
    rows.end_row();
  }
  return std::make_shared<SparseMatrix>(matrix->columns(), std::move(rows));
}

}  // namespace

bool needs_filling(const Parameters& description) {
  const Value* missing = description.find("missing");
  return missing != nullptr && missing->given() && missing->text() == "mean";
}

void fill_missing(const std::vector<Table>& fitted, const std::vector<Table*>& filled) {
  const std::vector<double> means = means_of_present(fitted);
  for (Table* table : filled) table->features = with_fill_values(table->features, means);
}

Type transform_step() {
  using namespace types;
  Type pca = table_of({{"pca", whole(1, most_components), required,
                        "centre the rows, and keep so many principal components"}});
  pca.allowed = "{ pca = N }";
  return either(one_of({"center", "standardize", "row-sum", "unit-rows"}), pca);
}

Transform fit_transform(const Value& step, const Matrix& matrix) {
  if (step.is<Value::Table>()) return fit_pca(step["pca"], matrix);
  if (step.text() == "row-sum") return row_scaling(row_sum);
  if (step.text() == "unit-rows") return row_scaling(length);
  if (matrix.sparse() != nullptr && matrix.rows() * matrix.columns() > most_densified) {
    step.refuse(
        fmt::format("this would make {} x {} sparse values dense, and the limit is {}; "
                    "\"unit-rows\" and pca need no dense copy",
                    matrix.rows(), matrix.columns(), most_densified));
  }
  return [map = step.text() == "center" ? subtracting(centre_of(matrix)) : standardizing(matrix)](
             MatrixPtr rows) { return std::make_shared<MappedRows>(std::move(rows), map); };
}

void transform_tables(const Value& steps, const std::vector<Table*>& fitted,
                      const std::vector<Table*>& others) {
  for (const Value& step : steps.list()) {
    MatrixPtr together;
    for (const Table* table : fitted)
      together = together ? stack(together, table->features) : table->features;
    const Transform transform = fit_transform(step, *together);
    for (const auto& tables : {fitted, others}) {
      for (Table* table : tables) {
        table->features = transform(table->features);
        if (step.is<Value::Table>()) table->feature_names = nullptr;
      }
    }
  }
}

}  // namespace askbench
