#pragma once

#include <cstdint>
#include <vector>

#include "sim/math/quantized/sketch.hpp"

namespace askbench {

/// A dense pool's projections in 8 bits, with the lengths that bound how their products move.
///
/// With a the rounded P x, the product <x, theta> is a projected part <a, P theta> plus a residual
/// part. When theta moves by m, the residual part moves by <x_out, m_out> + <P x - a, P m>, where
/// "out" marks what lies outside the basis.
/// Cauchy-Schwarz bounds that by |(x_out, (P x - a) / leak)| |(m_out, leak P m)|.
struct ByteProjections {
  static constexpr double leak = 0.1;
  static constexpr double most_multiple = 127;

  explicit ByteProjections(const Matrix& pool);

  const Basis& basis;
  /// The projected part moves by <a / w, w P m> for any weights w. With the root of each
  /// direction's spread, the two factors are about as long in every direction, where Cauchy-Schwarz
  /// is tightest.
  std::vector<double> weights;
  /// Each row's a / w, as a unit and 8-bit multiples of it.
  std::vector<double> units;
  Buffer<std::int8_t> multiples;
  std::vector<float> projection_lengths;  ///< |a / w|
  std::vector<float> residual_lengths;
};

}  // namespace askbench
