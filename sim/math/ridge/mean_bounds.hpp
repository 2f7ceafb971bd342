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
/// A product is split into a head, along the pool's leading directions, and a tail. Each part is
/// remembered from when it was last read; since then it has changed by at most its length times the
/// distance that theta has moved. Heads are cheap to read again, and tails are short and drift
/// slowly, so most rows are not read at all and few are read in full. Where that fails, one
/// sweep reads them all, and is shared with the other trials of a cohort.
class MeanBounds {
 public:
  /// Theta starts at 0.
  explicit MeanBounds(const Matrix& pool);

  const RoundedRows& rows() const { return rows_; }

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

  /// The bound of a listed row whose head has been read since the last move.
  float score(std::uint32_t item) const { return rests_[item] + head_.value[item]; }
  RoundedBatch roundings_of(std::span<const std::uint32_t> batch) const;
  void read_heads(std::span<const std::uint32_t> items);
  void read_tails(std::span<const std::uint32_t> items);
  /// Reads every row in full, for each of several objects of this class.
  static void sweep(std::span<void* const> requests);
  bool sweep_pays(float threshold);
  /// Keeps the listed rows that pass the test.
  void keep(const auto& passes);

  const RoundedRows& rows_;
  const ByteProjections& byte_heads_;
  Trail whole_trail_;
  Trail head_trail_;
  Trail weighted_trail_;
  std::size_t moves_ = 0;
  std::vector<std::uint32_t> used_slots_;  ///< Since the last sweep. No reading is any older.
  std::uint8_t slot_ = 0;
  RoundedTheta theta_;
  Readings head_;
  Readings tail_;
  std::vector<std::uint64_t> reaching_;
  std::vector<float> rests_;  ///< Each row's bound, less its head.
  std::vector<std::uint32_t> places_;
  std::span<std::uint32_t> listed_;       ///< Within `places_`.
  bool swept_ = false;                    ///< Since the last move.
  std::size_t company_ = largest_cohort;  ///< How many shared the last sweep.
};

}  // namespace askbench
