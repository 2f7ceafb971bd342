#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/quantized/byte_projections.hpp"
#include "sim/math/ridge/mean_readings.hpp"
#include "sim/threads/cohort.hpp"

namespace askbench {

/// Upper bounds on <x, theta> for every row x of a dense pool, as theta moves.
///
/// A product is split into a projection, its part along the pool's leading directions, and a
/// residual. To read a part is to compute it for the current theta. Since it was last read, a part
/// has changed by at most the row's length in it times the distance that theta has moved.
/// Projections are cheap to read again, and residuals are short and drift slowly, so most rows are
/// not read at all and few are read in full. Where that fails, one sweep reads them all, and is
/// shared with the other trials of a cohort.
class MeanBounds {
 public:
  /// Theta starts at 0.
  explicit MeanBounds(const Matrix& pool);

  const RoundedRows& rows() const { return rows_; }

  /// Each move must be followed by one call of `list`, and then one of `read_listed`.
  void move_to(std::span<const double> theta);

  /// Reads these rows in full, which makes their bounds tight.
  void tighten(std::span<const std::uint32_t> items);

  /// Lists the open rows whose projections leave room for mean + bonus(width) to reach `threshold`,
  /// and returns how many there are.
  std::size_t list(std::span<const float> widths, Bonus bonus, float threshold,
                   std::span<const std::uint8_t> closed);
  /// The listed rows whose projections and widths are best.
  std::vector<std::uint32_t> most_promising(std::size_t count) const;
  /// The listed rows that may still reach a threshold, which can have risen, with tight bounds.
  std::span<const std::uint32_t> read_listed(float threshold);

  /// The bound of a row that has been read in full since the last move.
  double tight(std::uint32_t item) const {
    return double{projection_.value[item]} + residual_.value[item];
  }

 private:
  static constexpr std::size_t memory = Readings::memory;

  /// Theta's last positions, in a ring.
  struct Trail {
    explicit Trail(std::size_t columns) : positions(memory, columns) {}
    /// Stores a position, and measures its distance from those in some slots.
    void visit(std::size_t slot, std::span<const double> position,
               std::span<const std::uint32_t> others);

    RoundedRows positions;

    std::array<double, memory> least_distance{};
    std::array<double, memory> most_distance{};
  };

  /// The bound of a listed row whose projection has been read since the last move.
  float score(std::uint32_t item) const { return rests_[item] + projection_.value[item]; }
  RoundedBatch roundings_of(std::span<const std::uint32_t> batch) const;
  void read_projections(std::span<const std::uint32_t> items);
  void read_residuals(std::span<const std::uint32_t> items);
  /// Reads every row in full, for each of several objects of this class.
  static void sweep(std::span<void* const> requests);
  bool sweep_pays(float threshold);
  /// Keeps the listed rows that pass the test.
  void keep(const auto& passes);

  const RoundedRows& rows_;
  const ByteProjections& bytes_;
  Trail whole_trail_;
  Trail projection_trail_;
  Trail weighted_trail_;
  std::size_t moves_ = 0;
  std::vector<std::uint32_t> used_slots_;  ///< The slots filled since the last sweep.
  std::uint8_t slot_ = 0;
  RoundedTheta theta_;
  Readings projection_;
  Readings residual_;
  std::vector<std::uint64_t> reaching_;
  std::vector<float> rests_;  ///< Each row's bound, less its projection.
  std::vector<std::uint32_t> places_;
  std::span<std::uint32_t> listed_;       ///< Within `places_`.
  bool swept_ = false;                    ///< Whether there was a sweep since the last move.
  std::size_t sharers_ = largest_cohort;  ///< How many trials shared the last sweep.
};

}  // namespace askbench
