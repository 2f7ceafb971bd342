#pragma once

#include "analysis/statistics/comparison.hpp"

namespace askbench {

/// The sentences with which a report opens: who won and by how much, or why nobody can be said to.
/// `comparison` is that of the learners' final values of the headline metric.
std::string headline_of(const Results& results, const Comparison& comparison);

}  // namespace askbench
