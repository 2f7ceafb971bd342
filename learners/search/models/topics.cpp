#include "learners/search/models/topics.hpp"

#include <algorithm>

#include "sim/math/kernels.hpp"
#include "sim/math/quantized/subspace.hpp"

namespace askbench {
namespace {

/// The product of sparse rows and a dense matrix with `width` columns.
std::vector<double> times(const SparseRows& rows, std::span<const double> dense,
                          std::size_t width) {
  std::vector<double> product(rows.size() * width);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = rows.starts[row]; i < rows.starts[row + 1]; ++i) {
      add_scaled(rows.values[i], dense.subspan(rows.columns[i] * width, width),
                 std::span(product).subspan(row * width, width));
    }
  }
  return product;
}

std::vector<double> transposed(std::span<const double> dense, std::size_t width) {
  const std::size_t height = dense.size() / width;
  std::vector<double> other(dense.size());
  for (std::size_t i = 0; i < height; ++i) {
    for (std::size_t j = 0; j < width; ++j) other[j * height + i] = dense[i * width + j];
  }
  return other;
}

}  // namespace

// Subspace iteration (Halko, Martinsson and Tropp, 2011). It starts from random directions, not
// random coordinates, so that the order of the rows does not matter.
std::shared_ptr<const Matrix> topic_coordinates(const SparseRows& rows, std::size_t columns,
                                                std::size_t count) {
  const SparseRows by_column = rows.transposed(columns);
  Random random(0, 0, "topics");
  std::vector<double> start(columns * count);
  std::ranges::generate(start, [&] { return random.normal(); });
  std::vector<double> coordinates = times(rows, start, count);
  for (int iteration = 0; iteration < 3; ++iteration) {
    std::vector<double> directions = transposed(times(by_column, coordinates, count), count);
    orthonormalise(directions, columns, random);
    coordinates = times(rows, transposed(directions, columns), count);
  }
  return std::make_shared<DenseMatrix>(count, std::move(coordinates));
}

}  // namespace askbench
