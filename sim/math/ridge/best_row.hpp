#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "sim/ties.hpp"

namespace askbench {

/// The least score that ties with `top`. Scores that are equal in exact arithmetic differ in their
/// last digits, by the order of their sums and so by the CPU, and that must not choose among them.
/// `scale` is the size of the terms that may have cancelled in a score.
inline double lowest_tie(double top, double scale) {
  constexpr double tolerance = 1e-13;
  return top - tolerance * (std::abs(top) + scale);
}

/// Of the rows offered, finds the first in a tie order among those that tie with the highest score.
/// The order in which they are offered does not matter.
class BestRow {
 public:
  /// `scale` is as for `lowest_tie`.
  BestRow(TieOrder ties, double scale) : ties_(ties), scale_(scale) {}

  /// No row with a lower score can win.
  double bar() const { return bar_; }

  /// Throws if a score that is not below the bar is not finite.
  void offer(std::uint32_t row, double score) {
    if (!(score < bar_)) admit(row, score);
  }

  /// A row must have been offered.
  std::uint32_t winner() const;

 private:
  struct Contender {
    double score;
    std::uint64_t rank;
    std::uint32_t row;
  };

  void admit(std::uint32_t row, double score);

  TieOrder ties_;
  double scale_;
  double bar_ = -std::numeric_limits<double>::infinity();
  /// They all reach the bar, and none has both a lower score and a later rank than another.
  std::vector<Contender> contenders_;
};

}  // namespace askbench
