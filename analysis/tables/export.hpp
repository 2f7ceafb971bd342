#pragma once

#include <ostream>

#include "analysis/results.hpp"

namespace askbench {

/// Tidy CSV: a row for each point, learner, trial and recorded step, and a column for each of these
/// metrics, or for all if none is named.
void export_csv(const Results& results, std::span<const std::string> metrics, bool only_final,
                std::ostream& out);

}  // namespace askbench
