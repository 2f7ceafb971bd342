#pragma once

#include <span>
#include <vector>

#include "sim/protocols/cover.hpp"

namespace askbench {

/// An objective of a log, and how often it came.
struct Recurring {
  const Objective* objective;
  double times = 0;
};

/// The log's objectives, in order of first appearance.
std::vector<Recurring> distinct_objectives(std::span<const std::shared_ptr<const Objective>> log);

/// Fills each position with the item whose gain for its cost, summed over the objectives, is
/// largest. Ties go by the set-up's order of ties.
///
/// Few objectives are left at a late position. So that it does not go by those alone, it can add
/// the mean gains of the position before, as if from `borrowed` further objectives.
Cover::Action greedy_order(GainRule rule, const Cover::Setup& setup,
                           std::span<const Recurring> objectives, double borrowed = 0);

}  // namespace askbench
