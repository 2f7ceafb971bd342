#pragma once

// Figures of one trial, which is played again for them.

#include "analysis/figures/figure.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

/// Hands a stored trial's events to `listener`. Another build could play otherwise, so the trial is
/// refused unless it ends with the values that were stored.
void replay_trial(const Scenario& scenario, const Results& results, const Cell& cell,
                  const Clock::Listener& listener);

std::string trial_title(const Results& results, const Cell& cell);

/// Which labeler worked when, and what came of each task.
Figure timeline_picture(const ScenarioSource& source, const Results& results, const Cell& cell);

}  // namespace askbench
