#include "tests/support/plain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace askbench::test {

PlainRidge::PlainRidge(std::size_t dimension, double ridge)
    : ridge_(ridge), gram_(dimension, Vector(dimension)), moments_(dimension) {
  for (std::size_t i = 0; i < dimension; ++i) gram_[i][i] = ridge;
  factor();
}

void PlainRidge::add(std::span<const double> x, double y) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    moments_[i] += static_cast<long double>(y) * x[i];
    for (std::size_t j = 0; j <= i; ++j) gram_[i][j] += static_cast<long double>(x[i]) * x[j];
  }
  factor();
}

void PlainRidge::factor() {
  lower_ = gram_;
  for (std::size_t i = 0; i < lower_.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const long double rest =
          gram_[i][j] - std::inner_product(lower_[i].data(), &lower_[i][j], lower_[j].data(), 0.0L);
      lower_[i][j] = i == j ? std::sqrt(rest) : rest / lower_[j][j];
    }
  }
  whitened_moments_ = whiten(moments_);
}

PlainRidge::Vector PlainRidge::whiten(Vector x) const {
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = (x[i] - std::inner_product(x.data(), &x[i], lower_[i].data(), 0.0L)) / lower_[i][i];
  }
  return x;
}

Prediction PlainRidge::predict(std::span<const double> x) const {
  const Vector z = whiten({x.begin(), x.end()});
  return {
      static_cast<double>(std::inner_product(z.begin(), z.end(), whitened_moments_.begin(), 0.0L)),
      static_cast<double>(std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0L)))};
}

double PlainRidge::log_det() const {
  long double sum = 0;
  for (std::size_t i = 0; i < lower_.size(); ++i)
    sum += std::log(lower_[i][i] * lower_[i][i] / ridge_);
  return static_cast<double>(sum);
}

std::vector<Neighbour> plain_neighbours(const Matrix& points, std::span<const double> query,
                                        Norm norm) {
  std::vector<Neighbour> all;
  for (std::uint32_t id = 0; id < points.rows(); ++id) {
    const std::vector<double> point = points.row(id);
    double sum = 0;
    for (std::size_t j = 0; j < point.size(); ++j)
      sum += norm == Norm::manhattan ? std::abs(point[j] - query[j])
                                     : (point[j] - query[j]) * (point[j] - query[j]);
    all.push_back({sum, id});
  }
  std::ranges::sort(all, std::less{});
  return all;
}

const std::vector<std::string>& pool_kinds() {
  static const std::vector<std::string> kinds{"gaussian", "low-rank", "duplicates",
                                              "lattice",  "offset",   "tiny",
                                              "huge",     "uneven",   "sparse"};
  return kinds;
}

namespace {

double draw_value(const std::string& kind, std::size_t row, std::size_t column, Random& random) {
  const double value = random.normal();
  if (kind == "low-rank") return value / static_cast<double>(1 + column);
  if (kind == "lattice") return std::round(value);
  if (kind == "offset") return 1000 + value;
  if (kind == "tiny") return 1e-60 * value;
  if (kind == "huge") return 1e60 * value;
  if (kind == "uneven")
    return row % 7 == 0 ? 0 : value * std::pow(10.0, -static_cast<double>(row % 5));
  if (kind == "sparse") return random.below(10) == 0 ? value : 0;
  return value;
}

}  // namespace

std::shared_ptr<const Matrix> make_pool(const std::string& kind, std::size_t rows,
                                        std::size_t columns, Random& random) {
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t original = kind == "duplicates" && row % 4 != 0 ? random.below(row) : row;
    for (std::size_t column = 0; column < columns; ++column) {
      values.push_back(original < row ? values[original * columns + column]
                                      : draw_value(kind, row, column, random));
    }
  }
  return std::make_shared<DenseMatrix>(columns, std::move(values));
}

std::shared_ptr<const Matrix> sparse_copy(const Matrix& matrix) {
  SparseRows rows;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    rows.push_dense(matrix.row(row));
    rows.end_row();
  }
  return std::make_shared<SparseMatrix>(matrix.columns(), std::move(rows));
}

}  // namespace askbench::test
