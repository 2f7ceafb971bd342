#pragma once

#include "analysis/results.hpp"

namespace askbench {

/// How many queries a learner's trials needed until a metric was first recorded at a level or
/// better, as the cells of a record. A trial that never got there, also one that failed, quit or
/// stalled first, needs more than any that did.
Value::Table queries_to_reach(const Results& results, const Results::Metric& metric,
                              std::size_t point, std::size_t learner, double level);

}  // namespace askbench
