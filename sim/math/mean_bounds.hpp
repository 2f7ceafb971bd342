#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/linear_scores.hpp"
#include "sim/math/rounded_rows.hpp"
#include "sim/math/sketch.hpp"

namespace askbench {

/// Upper bounds on <x, theta> for every row x of a dense pool, as theta moves.
///
/// A product is split into a head, along the pool's leading directions, and a tail. Each part is
/// remembered from when it was last read; since then it has changed by at most its length times the
/// distance that theta has moved. Heads are cheap to read again, and tails are short and drift
/// slowly, so most rows are not read at all and few are read in full.
class MeanBounds {
 public:
  /// Theta starts at 0.
  explicit MeanBounds(const Matrix& pool);

  const RoundedRows& rows() const { return index_.sketch.whole; }

  /// Each move must be followed by one call of `list`, and then one of `read_listed`.
  void move_to(std::span<const double> theta);

  /// Reads these rows in full, which makes their bounds tight.
  void tighten(std::span<const std::uint32_t> items);

  /// Lists the open rows whose heads leave room for mean + bonus(width) to reach `threshold`, and
  /// returns how many there are.
  std::size_t list(std::span<const float> widths, Bonus bonus, float threshold,
                   std::span<const std::uint8_t> closed);
  /// The listed rows whose heads and widths are best.
  std::vector<std::uint32_t> most_promising(std::size_t count) const;
  /// The listed rows that may still reach a threshold, which can have risen, with tight bounds.
  std::span<const std::uint32_t> read_listed(float threshold);

  /// The bound of a row that has been read in full since the last move.
  double tight(std::uint32_t item) const { return double{head_.value[item]} + tail_.value[item]; }

  /// How many of theta's last positions are remembered. Older readings are made again.
  static constexpr std::size_t memory = 256;

  /// The last readings of one part of every row's product.
  struct Readings {
    std::vector<float> value;
    std::vector<std::uint8_t> slot;     ///< Theta's position at the time.
    std::array<float, memory> drift{};  ///< How far theta is from each position.
  };

 private:
  /// What all trials share.
  struct Index {
    explicit Index(const Matrix& pool);

    const Basis& basis;
    const Sketch& sketch;
    /// A head moves by <a / w, w P m> for any weights w. With the root of each direction's spread,
    /// the two factors are about as long in every direction, where Cauchy-Schwarz is tightest.
    std::vector<double> weights;
    /// Each row's a / w, as a unit and 8-bit multiples of it.
    std::vector<double> units;
    Buffer<std::int8_t> heads;
    std::vector<float> head_lengths;  ///< |a / w|
    std::vector<float> tail_lengths;
  };

  /// Theta's last positions, in a ring.
  struct Trail {
    explicit Trail(std::size_t columns) : positions(memory, columns) {}
    /// Stores a position, and measures its distance from the first `known`.
    void visit(std::size_t slot, std::span<const double> position, std::size_t known);

    RoundedRows positions;

    std::array<double, memory> least_distance{};
    std::array<double, memory> most_distance{};
  };

  /// At least the error of a head's product, in that head's units.
  double head_error() const;
  /// Calls `take(i, bound)` for each item in turn.
  void read_heads(std::span<const std::uint32_t> items, const auto& take);
  void read_tails(std::span<const std::uint32_t> items);
  /// Keeps the listed rows at whose places the test passes.
  void keep(const auto& passes);

  const Index& index_;
  Trail whole_trail_;
  Trail head_trail_;
  Trail weighted_trail_;
  std::size_t moves_ = 0;
  std::uint8_t slot_ = 0;
  Readings head_;
  Readings tail_;
  std::size_t count_ = 0;  ///< Of the listed rows...
  std::vector<std::uint32_t> listed_;
  std::vector<float> scores_;  ///< ...and the bounds on their scores.
  std::vector<std::int32_t> products_;
};

}  // namespace askbench
