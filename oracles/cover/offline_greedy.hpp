#pragma once

#include <vector>

#include "sim/protocols/cover.hpp"

namespace askbench {

/// An objective of a log, and how often it came.
struct Recurring {
  const Objective* objective;
  double times = 0;
};

/// In order of first appearance.
std::vector<Recurring> distinct_objectives(const Cover::Truth& log);

/// Fills each position with the item whose gain for its cost, summed over the log, is largest. Ties
/// go to the lowest id.
Cover::Action greedy_order(GainRule rule, const Cover::Setup& setup, const Cover::Truth& log);

/// The best ordering for the log. Its time and memory double with each item.
Cover::Action optimal_order(const Cover::Setup& setup, const Cover::Truth& log);

}  // namespace askbench
