#pragma once

// The commands that play trials or gather them.

#include "cli/command.hpp"
#include "scenarios/run/stored_run.hpp"

namespace askbench {

/// A call's `--set`, and its `--plugin` as a setting of `plugins`.
std::vector<std::string> settings_of(const Call& call);

/// The scenario that a call names, with those settings applied.
Scenario scenario_of(const Call& call);

Results results_at(const std::string& path);

/// Calls `work` on as many threads as the call asks for, with a progress bar. A signal commits what
/// is finished and ends the process.
void supervise(const Call& call, const std::function<void(StoredRun&)>& work);

/// Plays a scenario into a file or, if the path is empty, in memory.
Results play(Scenario& scenario, StoredRun& run, const std::filesystem::path& path);

ExitStatus run_command(const Call& call);
ExitStatus merge_command(const Call& call);
ExitStatus status_command(const Call& call);
ExitStatus submit_command(const Call& call);

}  // namespace askbench
