#pragma once

#include "cli/command.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

/// The scenario of the results at `path`, with the data and plugins that a call names.
ScenarioSource source_for(const Call& call, const std::string& path);

}  // namespace askbench
