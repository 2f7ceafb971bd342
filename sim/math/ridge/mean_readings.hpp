#pragma once

// The vector loops of `MeanBounds`, which see the rows only as arrays of numbers.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/quantized/rounded_rows.hpp"
#include "sim/math/ridge/linear_scores.hpp"

namespace askbench {

/// The last readings of one part of every row's product with theta.
struct Readings {
  /// How many of theta's last positions are remembered. Older readings are made again.
  static constexpr std::size_t memory = 256;

  explicit Readings(std::span<const float> part_lengths)
      : lengths(part_lengths), value(lengths.size()), slot(lengths.size()) {}

  std::span<const float> lengths;
  std::vector<float> value;
  std::vector<std::uint8_t> slot;     ///< Theta's position at the time.
  std::array<float, memory> drift{};  ///< How far theta is from each position.
};

/// Sets a bit for each row whose stale bound on mean + bonus(width) is not below the threshold, or
/// is not a number. Writes the part of every row's bound that is not its projection's.
void mark_reaching(const Readings& projections, const Readings& residuals,
                   std::span<const float> widths, Bonus bonus, float threshold,
                   std::span<std::uint64_t> reaching, std::span<float> rests);

/// How theta was rounded.
struct RoundedTheta {
  Rounding whole;
  double projection_unit = 0;
  /// At least the error of a projection's product, in that projection's units.
  double projection_error = 0;
};

/// How some rows were rounded.
struct RoundedBatch {
  static constexpr std::size_t most_rows = 256;

  void set(std::size_t i, const Rounding& whole, double projection_unit) {
    units[i] = whole.unit;
    lengths[i] = whole.length;
    errors[i] = whole.error;
    projection_units[i] = projection_unit;
  }

  std::array<double, most_rows> units;
  std::array<double, most_rows> lengths;
  std::array<double, most_rows> errors;
  std::array<double, most_rows> projection_units;
};

/// Upper bounds on some rows' projections, from their whole-number products.
void bound_projections(const RoundedTheta& theta, std::span<const double> projection_units,
                       std::span<const std::int32_t> products, std::span<float> projections);

/// Upper bounds on their residuals, from those on their projections and the products of the whole
/// rows.
void bound_residuals(const RoundedTheta& theta, const RoundedBatch& rows,
                     std::span<const float> projections, std::span<const std::int32_t> products,
                     std::span<float> residuals);

}  // namespace askbench
