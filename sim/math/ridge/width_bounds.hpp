#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "sim/math/quantized/interleaved_rows.hpp"

namespace askbench {

/// Upper bounds on the width sqrt(x' V^-1 x) of every row x of a dense pool, as V changes.
///
/// Each observation takes <x, u>^2 off a squared width, for one vector u. Leaving any of these out
/// gives an upper bound, so a row takes them off only when it matters, a panel of sixteen at a
/// time.
class WidthBounds {
 public:
  /// V starts as `ridge` times the identity. The rows must outlive this.
  WidthBounds(const RoundedRows& rows, std::size_t columns, double ridge);

  /// V^-1 has fallen by u u'.
  void shrink(std::span<const double> u);
  /// V^-1 has risen by u u', which takes a pass over every row.
  void grow(std::span<const double> u);

  std::span<const float> widths() const { return widths_; }
  /// Takes every observation off these rows' bounds.
  void catch_up(std::span<const std::uint32_t> items);
  /// Takes one more panel off the bounds of those rows that have had fewer than three. The first
  /// observations lower a width most, which spares the row many later readings.
  void advance(std::span<const std::uint32_t> items);
  /// Makes a row's bound tight.
  void reset(std::uint32_t item, double squared_width);

 private:
  struct State {
    double square = 0;
    std::size_t taken = 0;  ///< How many of the observations the bound has dealt with.
  };

  std::size_t next_panel(std::uint32_t item) const;
  void take(std::size_t panel, std::span<const std::uint32_t> items);

  const RoundedRows& rows_;
  double ridge_;
  RoundedRows latest_;
  std::size_t most_panels_;
  std::deque<InterleavedRows> panels_;  ///< The last vectors u.
  std::size_t dropped_ = 0;             ///< The panels before those.
  std::size_t shrinks_ = 0;
  std::vector<State> states_;
  std::vector<float> widths_;
  std::vector<std::uint32_t> listed_;
  std::vector<InterleavedRows::Products> products_;
};

}  // namespace askbench
