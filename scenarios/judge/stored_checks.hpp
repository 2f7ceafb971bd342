#pragma once

// What a results file keeps so that it can be judged without its data and plugins.

#include "scenarios/judge/check_list.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

/// The JSON of the attribute `judging`: the family's control, the constants of each point, and the
/// claims of each theorem that a check names. Later points list only how they differ from the
/// first.
std::string judging_record(const Scenario& scenario);

/// The checks of a results file, after applying each `KEY=VALUE`; a setting that would make them
/// other results is refused. `source` is called only for a theorem that the settings add, and for a
/// file of format 1. If such a file's scenario cannot be loaded, the checks that need nothing from
/// the oracle are still made.
CheckList stored_checks(const Results& results, const ScenarioSource& source,
                        std::span<const std::string> settings = {});

}  // namespace askbench
