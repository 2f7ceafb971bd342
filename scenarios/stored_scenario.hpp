#pragma once

// The scenario that a results file holds. The file is data, and may be a stranger's.

#include <functional>

#include "scenarios/scenario.hpp"

namespace askbench {

/// The scenario's keys as they are stored. It reads no data and runs no plugin.
Value stored_settings(const Results& results, const std::filesystem::path& path = {});

/// Whether a `KEY=VALUE` is for `[[check]]` or `[checking]`.
bool is_check_setting(const std::string& setting);

/// Refuses each `KEY=VALUE` that does anything but say where the data or the plugins now are.
void refuse_other_settings(const Results& results, std::span<const std::string> settings);

/// Gives the scenario of some results, with its data, to whatever plays a trial again.
using ScenarioSource = std::function<Scenario&()>;

/// Calls `load_scenario` when it is first asked.
ScenarioSource stored_scenario(const std::filesystem::path& path, std::vector<std::string> settings,
                               const Registry& registry);

/// The source's scenario, with the values that tuning chose for these results.
const Scenario& tuned_scenario(const ScenarioSource& source, const Results& results);

}  // namespace askbench
