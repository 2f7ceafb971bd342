#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/settings/value.hpp"

namespace askbench {

/// One task of a suite, as a scenario that has not yet been checked.
struct Task {
  std::string name;
  Value scenario;
  std::string lacking{};  ///< Why its data is not at hand, if it is not.
};

/// What a user brings to a suite.
struct Entry {
  std::span<const std::string> plugins;
  std::span<const std::string> learners;  ///< Their types.
  std::span<const std::string> settings;  ///< Each `KEY=VALUE`.
};

/// The tasks of a built-in suite, or of a file. A suite is written like a scenario, with a
/// `[[task]]` table for each task, whose keys replace the suite's own. The keys of its `entrant`
/// table go to each learner that is entered.
std::vector<Task> read_suite(const std::string& name, const Entry& entry);

}  // namespace askbench
