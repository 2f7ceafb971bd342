#pragma once

// Learners are tuned in a scenario of their own, on another seed and other rows of any dataset, and
// then play the trials that are reported.

#include "scenarios/scenario.hpp"

namespace askbench {

/// The declarations of `[tuning]`.
std::vector<Parameter> tuning_parameters();

/// Whether some learner has `tune` and has not yet been given its values.
bool needs_tuning(const Scenario& scenario);

/// The scenario in which each candidate is a learner. It shares the other's loaded data, and
/// refuses whatever is wrong with the tuning keys.
Scenario tuning_stage(const Scenario& scenario);

/// Gives each learner, at each point, the candidate that `rank_learners` puts first in those
/// results; of equals, the first listed.
void adopt_tuning(Scenario& scenario, const Results& results);

/// Gives the learners the values that some results say were chosen.
void restore_tuning(Scenario& scenario, std::vector<std::string> chosen);

/// Plays the tuning stage in memory, and adopts its choices.
void tune_in_memory(Scenario& scenario);

}  // namespace askbench
