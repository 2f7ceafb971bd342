#include "sim/math/quantized/subspace.hpp"

#include <algorithm>
#include <cmath>

#include "sim/item.hpp"
#include "sim/math/kernels.hpp"
#include "sim/random.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// The rows, rounded and interleaved sixteen at a time.
std::vector<InterleavedRows> panels_of(std::span<const double> values, std::size_t columns) {
  std::vector<InterleavedRows> panels;
  RoundedRows rounded(1, columns);
  for (std::size_t row = 0; row < values.size() / columns; ++row) {
    if (row % InterleavedRows::size == 0) panels.emplace_back(rounded.stride());
    rounded.set(0, values.subspan(row * columns, columns));
    panels.back().set(row % InterleavedRows::size, rounded, 0);
  }
  return panels;
}

/// Calls `take(i, j, product)` with the rounded product of listed row i and panel row j.
void multiply(const RoundedRows& rows, std::span<const std::uint32_t> listed,
              std::span<const InterleavedRows> panels, const auto& take) {
  std::vector<InterleavedRows::Products> products;
  for (std::size_t panel = 0; panel < panels.size(); ++panel) {
    panels[panel].products(rows, listed, products);
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const double unit = rows.rounding(listed[i]).unit;
      for (std::size_t lane = 0; lane < InterleavedRows::size; ++lane)
        take(i, panel * InterleavedRows::size + lane,
             unit * panels[panel].rounding(lane).unit * products[i][lane]);
    }
  }
}

/// Writes the product of every row with each of `factors`, a factor at a time.
void multiply(const RoundedRows& rows, std::span<const double> factors, std::size_t columns,
              std::span<double> products) {
  for_each_block(
      factors.size() / columns, InterleavedRows::size, [&](std::size_t begin, std::size_t end) {
        multiply(rows, first_items(rows.size()),
                 panels_of(factors.subspan(begin * columns, (end - begin) * columns), columns),
                 [&](std::size_t i, std::size_t j, double product) {
                   products[(begin + j) * rows.size() + i] = product;
                 });
      });
}

Buffer<double> leading_directions(const Matrix& matrix, const SubspaceIteration& method) {
  const std::size_t size = method.directions;
  const std::size_t samples = method.samples;
  const std::size_t columns = matrix.columns();
  Buffer<double> directions(size * columns);
  if (size == 0) return directions;

  Random random(0, 0, "basis");
  Buffer<double> sample(samples * columns);
  const auto sampled = [&](std::size_t i) { return sample.span().subspan(i * columns, columns); };
  for (std::size_t i = 0; i < samples; ++i) matrix.read(random.below(matrix.rows()), sampled(i));
  if (const double largest = largest_magnitude(sample.span()); largest > 0)
    divide(sample.span(), largest);
  RoundedRows by_row(samples, columns);
  for (std::size_t i = 0; i < samples; ++i) by_row.set(i, sampled(i));
  RoundedRows by_column(columns, samples);
  std::vector<double> column(samples);
  for (std::size_t j = 0; j < columns; ++j) {
    for (std::size_t i = 0; i < samples; ++i) column[i] = sampled(i)[j];
    by_column.set(j, column);
  }

  std::ranges::copy(sample.span().first(size * columns), directions.span().begin());
  orthonormalise(directions.span(), columns, random);
  std::vector<double> loads(size * samples);
  for (int iteration = 0; iteration < method.iterations; ++iteration) {
    multiply(by_row, directions.span(), columns, loads);
    multiply(by_column, loads, samples, directions.span());
    orthonormalise(directions.span(), columns, random);
  }
  return directions;
}

}  // namespace

void orthonormalise(std::span<double> rows, std::size_t columns, Random& random) {
  for (std::size_t i = 0; i < rows.size() / columns;) {
    const auto row = rows.subspan(i * columns, columns);
    const double before = length(row);
    for (std::size_t j = 0; j < 2 * i; ++j) {
      const auto earlier = rows.subspan(j % i * columns, columns);
      add_scaled(-dot(earlier, row), earlier, row);
    }
    if (const double after = length(row); after > 1e-8 * before && after > 1e-200) {
      divide(row, after);
      ++i;
    } else {
      std::ranges::generate(row, [&] { return random.normal(); });
    }
  }
}

Subspace::Subspace(const Matrix& matrix, const SubspaceIteration& method)
    : directions_(leading_directions(matrix, method)),
      panels_(panels_of(directions_.span(), matrix.columns())) {
  for (const InterleavedRows& panel : panels_) error_ = std::hypot(error_, panel.together().error);
}

void Subspace::project(std::span<const double> x, std::span<double> projection) const {
  for (std::size_t j = 0; j < size(); ++j)
    projection[j] = dot(directions_.span().subspan(j * x.size(), x.size()), x);
}

std::vector<double> Subspace::project(const RoundedRows& rows,
                                      std::span<const std::uint32_t> listed) const {
  std::vector<double> projections(listed.size() * size());
  multiply(rows, listed, panels_, [&](std::size_t i, std::size_t j, double product) {
    projections[i * size() + j] = product;
  });
  return projections;
}

}  // namespace askbench
