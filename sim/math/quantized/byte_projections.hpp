#pragma once

#include <cstdint>
#include <vector>

#include "sim/math/quantized/sketch.hpp"

namespace askbench {

/// The heads of a dense pool's rows in 8 bits, with the lengths that bound how their products move.
///
/// The head of row x is <a, P theta>, with a its rounded coordinates, and the tail is the rest of
/// <x, theta>. When theta moves by m, the tail moves by <x_out, m_out> + <P x - a, P m>.
/// Cauchy-Schwarz bounds that by |(x_out, (P x - a) / leak)| |(m_out, leak P m)|.
struct ByteProjections {
  static constexpr double leak = 0.1;
  static constexpr double most_multiple = 127;

  explicit ByteProjections(const Matrix& pool);

  const Basis& basis;
  /// A head moves by <a / w, w P m> for any weights w. With the root of each direction's spread,
  /// the two factors are about as long in every direction, where Cauchy-Schwarz is tightest.
  std::vector<double> weights;
  /// Each row's a / w, as a unit and 8-bit multiples of it.
  std::vector<double> units;
  Buffer<std::int8_t> multiples;
  std::vector<float> head_lengths;  ///< |a / w|
  std::vector<float> tail_lengths;
};

}  // namespace askbench
