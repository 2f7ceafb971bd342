#pragma once

#include "analysis/reading.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

/// Reads trials between their checkpoints by playing them again, under the same rules but with a
/// checkpoint at the budget. It refuses unless each trial gives its stored values again. The
/// scenario is loaded only if a trial needs it.
Replay budget_replay(ScenarioSource source);

}  // namespace askbench
