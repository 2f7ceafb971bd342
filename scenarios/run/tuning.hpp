#pragma once

// Learners are tuned in a scenario of their own, on another seed, and then play fresh trials.

#include "scenarios/scenario.hpp"

namespace askbench {

/// The declarations of `[tuning]`.
std::vector<Parameter> tuning_parameters();

/// Whether some learner has `tune` and has not yet been given its values.
bool needs_tuning(const Scenario& scenario);

/// The scenario in which each candidate is a learner. It shares the other's data.
Scenario tuning_stage(const Scenario& scenario);

/// Gives each learner, at each point, the candidate whose mean was best in those results; the first
/// of equals. A candidate that failed a trial is not chosen.
void adopt_tuning(Scenario& scenario, const Results& results);

/// Gives the learners the values that some results say were chosen.
void restore_tuning(Scenario& scenario, std::vector<std::string> chosen);

/// Both steps, in memory.
void tune_in_memory(Scenario& scenario);

}  // namespace askbench
