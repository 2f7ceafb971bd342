#pragma once

#include "scenarios/scenario.hpp"

namespace askbench {

/// One `[[check]]`, ready to be judged.
struct Check {
  Parameters keys;
  std::string words{};          ///< What it claims.
  std::vector<Claim> claims{};  ///< One for each point of the sweep.
};

/// All that judging takes besides the results. It refers to no data and no plugin.
struct CheckList {
  /// It has at least `trials`, `check`, `checking`, and each learner's name and type.
  Parameters scenario;
  std::string control;  ///< The type of learner that should fail any bound on performance.
  std::vector<Check> checks{};
};

CheckList checks_of(const Scenario& scenario);

/// Refuses a key of a check, or of `[checking]`, that the user wrote and that can have no effect.
void refuse_idle_check_keys(const CheckList& list);

}  // namespace askbench
