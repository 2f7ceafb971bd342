#include "sim/math/quantized/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "sim/item.hpp"
#include "sim/math/kernels.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// Tuned for speed: more directions make the bounds tighter, and each bound dearer.
SubspaceIteration basis_method(const Matrix& matrix) {
  const std::size_t directions =
      std::min<std::size_t>(128, std::min(matrix.columns() / 4, matrix.rows() / 16) / 32 * 32);
  return {.directions = directions,
          .samples = std::min(24 * directions, matrix.rows() / 4),
          .iterations = 3};
}

}  // namespace

Basis::Basis(const Matrix& matrix) : Subspace(matrix, basis_method(matrix)) {}

Sketch::Sketch(const Matrix& matrix, const Basis& basis)
    : whole(matrix.rows(), matrix.columns()),
      projections(matrix.rows(), basis.size()),
      projection_errors(matrix.rows()),
      residual_lengths(matrix.rows()) {
  const std::vector<std::uint32_t> all = first_items(matrix.rows());
  for_each_block(matrix.rows(), 128, [&](std::size_t begin, std::size_t end) {
    Buffer<double> x(matrix.columns());
    for (std::size_t row = begin; row < end; ++row) {
      matrix.read(row, x.span());
      whole.set(row, x.span());
    }
    const std::vector<double> block =
        basis.project(whole, std::span(all).subspan(begin, end - begin));
    for (std::size_t row = begin; row < end; ++row) {
      const auto projection = std::span(block).subspan((row - begin) * basis.size(), basis.size());
      const double error = basis.error(whole.rounding(row));
      projections.set(row, projection);
      projection_errors[row] = error + projections.rounding(row).error;
      const double size = whole.rounding(row).length;
      const double least_share = size > 0 ? std::max(0.0, length(projection) - error) / size : 0;
      residual_lengths[row] = size * std::sqrt(1 - least_share * least_share);
    }
  });
}

}  // namespace askbench
