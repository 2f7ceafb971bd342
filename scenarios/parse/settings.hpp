#pragma once

#include <vector>

#include "sim/registry.hpp"

namespace askbench {

/// The declarations of a scenario's own keys.
std::vector<Parameter> scenario_parameters();

/// The declarations of the keys that every learner has besides its own.
std::vector<Parameter> learner_parameters();

/// Checks a whole scenario, with its oracle's and learners' keys, and fills in the defaults. It
/// reads no data.
Parameters resolve_scenario(const Value& written, const Registry& registry);

}  // namespace askbench
