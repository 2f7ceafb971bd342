#pragma once

#include "scenarios/scenario.hpp"

namespace askbench {

/// Refuses a key that can have no effect at any point of the sweep, in any phase, or for any
/// candidate of tuning. One that holds its default asks for nothing, and is let through, as are
/// those of a scenario that a results file holds.
void refuse_idle_keys(const Scenario& scenario);

}  // namespace askbench
