#pragma once

#include <map>
#include <string>

#include "scenarios/scenario.hpp"

namespace askbench {

/// A hash of all that decides a learner's values at a point, trial for trial: parameters with their
/// defaults, the data's content, the seed, the recorded steps and the code. Names, paths, the
/// number of trials, the choice of metrics and the other learners are left out.
std::string identity_of(const Scenario& scenario, const Point& point, const Entrant& entrant);

/// The hash of each file that a scenario reads, by its path.
Value data_hashes(const Scenario& scenario);

/// The texts that a results file keeps about its origin.
std::map<std::string, std::string> provenance_of(const Scenario& scenario);

}  // namespace askbench
