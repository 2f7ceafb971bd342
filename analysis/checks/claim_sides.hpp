#pragma once

#include "analysis/checks/verdict.hpp"

namespace askbench {

/// A value for each of some checkpoints and each trial.
using Grid = std::vector<std::vector<double>>;

/// The checkpoints of a point at which a claim is tested.
std::vector<std::size_t> tested_checkpoints(const Results& results, const Claim& claim,
                                            std::size_t point);

/// The two sides of a claim at one point. If it is a lower bound, all are negated, so that it
/// always reads "observed <= bound".
struct Sides {
  Sides(const Results& results, const Claim& claim, std::size_t point, StandIn stand_in);

  std::vector<std::int64_t> steps;
  double sign;
  Grid observed;
  Grid bound;
  Grid lenient;
  /// NaN where they are not known.
  Grid strictest;
  Grid best;
  Grid worst;
  std::string unmet{};   ///< A premise that some trial fails.
  std::size_t gaps = 0;  ///< Trials that failed, are missing, or lack a value.

 private:
  /// It refuses a value outside the range, as the intervals would then be wrong.
  std::size_t count_gaps(const Results& results, const Claim& claim, std::size_t point) const;
};

}  // namespace askbench
