#pragma once

#include "analysis/checks/check_report.hpp"
#include "scenarios/run/runner.hpp"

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

/// Judges a scenario's checks on its stored results, and plays nothing.
CheckReport check_stored(Scenario& scenario, const Results& results, const TraceCommand& trace);

}  // namespace askbench
