#pragma once

#include "analysis/checks/check_report.hpp"
#include "scenarios/run/runner.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

/// Gives a scenario's results, at its present number of trials.
using Player = std::function<Results(Scenario&)>;

/// The words of a command that traces this scenario, to which the choice of a trial is added.
using TraceCommand = std::vector<std::string>;

/// Plays a scenario and its controls, and judges its checks. With `checking.max_trials` it doubles
/// the trials while that could help; the false-alarm rate is shared among all the looks that it
/// might take. Looks at fewer than `stored_trials` are passed over.
CheckReport run_checks(Scenario& scenario, const Player& play, const TraceCommand& trace,
                       std::size_t stored_trials = 0);

/// Judges the checks of a results file, after applying each `KEY=VALUE`, and plays nothing.
/// `source` is called only for what the file does not hold, as in `stored_checks`.
CheckReport check_stored(const ScenarioSource& source, const Results& results,
                         const TraceCommand& trace, std::span<const std::string> settings = {});

}  // namespace askbench
