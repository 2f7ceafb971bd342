#pragma once

#include "analysis/checks/verdict.hpp"
#include "analysis/statistics/rare_losses.hpp"

namespace askbench {

/// A value for each of some checkpoints and each trial.
using Grid = std::vector<std::vector<double>>;

/// The checkpoints of a point at which a claim is tested.
std::vector<std::size_t> tested_checkpoints(const Results& results, const Claim& claim,
                                            std::size_t point, StandIn stand_in = {});

/// The two sides of a claim at one point. If it is a lower bound, all are negated, so that it
/// always reads "observed <= bound". A value that is not known is NaN, as is any from a step that a
/// trial forfeited.
struct Sides {
  /// It refuses a value outside the claim's range, as the intervals would then be wrong.
  Sides(const Results& results, const Claim& claim, std::size_t point, StandIn stand_in);

  /// What trials that the sample lacks could add, at one tested checkpoint, to the learner whose
  /// values are in this grid: `observed`, `own` or `rival`.
  RareLosses rare_losses(const Grid& values, std::size_t step) const;

  /// For each tested checkpoint, the farthest step that a trial had reached by then.
  std::vector<std::int64_t> steps;
  Grid reached;  ///< The step that each value belongs to.
  double sign;
  Grid observed;
  Grid bound;
  Grid lenient;
  Grid strictest;
  /// The ends of the range in which any policy's values lie.
  Grid best;
  Grid worst;
  /// Against a rival, what is observed is the lead, and these are the two learners' own values.
  Grid own{};
  Grid rival{};
  /// If the claim is on a loss that accumulates, the most that one learner can lose; never negated.
  Grid most_loss{};

  std::string unmet{};  ///< A premise that some trial fails.
  /// Which trials keep the claim from holding, and why, in words; empty if none does.
  std::string faults{};
};

}  // namespace askbench
