#pragma once

#include "scenarios/scenario.hpp"

namespace askbench {

bool holds_default(const Value& value, const Parameter& parameter);

/// Refuses a value for having no effect, unless it is not given or a results file holds it.
void refuse_as_idle(const Value& value, std::string_view reason);

/// Refuses a key that can have no effect at any point of the sweep, in any phase, or for any
/// candidate of tuning. One that holds its default asks for nothing, and is let through, as are
/// those of a scenario that a results file holds.
void refuse_idle_keys(const Scenario& scenario);

}  // namespace askbench
