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
/// is not a number. Writes the part of every row's bound that is not its head's.
void mark_reaching(const Readings& heads, const Readings& tails, std::span<const float> widths,
                   Bonus bonus, float threshold, std::span<std::uint64_t> reaching,
                   std::span<float> rests);

/// How theta was rounded.
struct RoundedTheta {
  Rounding whole;
  double head_unit = 0;
  double head_error = 0;  ///< At least the error of a head's product, in that head's units.
};

/// How some rows were rounded.
struct RoundedBatch {
  static constexpr std::size_t most_rows = 256;

  void set(std::size_t i, const Rounding& whole, double head_unit) {
    units[i] = whole.unit;
    lengths[i] = whole.length;
    errors[i] = whole.error;
    head_units[i] = head_unit;
  }

  std::array<double, most_rows> units;
  std::array<double, most_rows> lengths;
  std::array<double, most_rows> errors;
  std::array<double, most_rows> head_units;
};

/// Upper bounds on some rows' heads, from their whole-number products.
void bound_heads(const RoundedTheta& theta, std::span<const double> head_units,
                 std::span<const std::int32_t> products, std::span<float> heads);

/// Upper bounds on their tails, from those on their heads and the products of the whole rows.
void bound_tails(const RoundedTheta& theta, const RoundedBatch& rows, std::span<const float> heads,
                 std::span<const std::int32_t> products, std::span<float> tails);

}  // namespace askbench
