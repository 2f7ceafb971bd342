#include "sim/math/quantized/byte_projections.hpp"

#include <algorithm>
#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {

ByteProjections::ByteProjections(const Matrix& pool)
    : basis(sketch_of(pool).basis),
      weights(basis.size(), 1e-9),
      units(pool.rows()),
      multiples(pool.rows() * basis.size()),
      projection_lengths(pool.rows()),
      residual_lengths(pool.rows()) {
  const Sketch& sketch = sketch_of(pool).sketch;
  for (std::size_t row = 0; row < pool.rows(); row += 1 + pool.rows() / 4096) {
    const auto projection = sketch.projections[row];
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] += std::abs(projection[j]);
  }
  const double largest = largest_magnitude(weights);
  for (double& weight : weights) weight = std::sqrt(std::max(weight / largest, 1e-4));
  for_each_block(pool.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    std::vector<double> weighted(weights.size());
    std::vector<double> misses(weights.size());
    for (std::size_t row = begin; row < end; ++row) {
      std::ranges::transform(sketch.projections[row], weights, weighted.begin(), std::divides{});
      const double step = std::max(largest_magnitude(weighted), 1.0) / most_multiple;
      divide(weighted, step);
      const auto projection = multiples.span().subspan(row * weights.size(), weights.size());
      for (std::size_t j = 0; j < projection.size(); ++j) {
        projection[j] = static_cast<std::int8_t>(weighted[j] + std::copysign(0.5, weighted[j]));
        misses[j] = (weighted[j] - projection[j]) * weights[j];
        weighted[j] = projection[j];
      }
      units[row] = step * sketch.projections.rounding(row).unit;
      projection_lengths[row] = float_above(units[row] * length(weighted));
      const double error = sketch.projection_errors[row] + units[row] * length(misses);
      residual_lengths[row] = float_above(std::hypot(sketch.residual_lengths[row], error / leak));
    }
  });
}

}  // namespace askbench
