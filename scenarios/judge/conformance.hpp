#pragma once

#include <string>
#include <vector>

#include "scenarios/scenario.hpp"

namespace askbench {

/// One thing that every learner must do.
struct Conformity {
  std::string_view requirement;
  std::string fault;  ///< Empty if it does.
};

/// Tries one of a scenario's learners on its oracle, under labelers and limits of the suite's own.
std::vector<Conformity> conform(const Scenario& scenario, std::size_t learner);

}  // namespace askbench
