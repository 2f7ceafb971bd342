#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "analysis/statistics/statistics.hpp"

namespace askbench {

/// The mean difference between two sets of trials, paired by number. Trials that cycle over tasks
/// are first averaged by task, so that the unit is the task.
struct Paired {
  /// `tasks` is the length of the cycle, or 0.
  Paired(std::span<const double> first, std::span<const double> second, std::size_t tasks);

  /// Half the width of the interval that misses with this chance on each side; NaN without a test.
  double margin(double level) const;
  /// The true difference that a test at that level finds four times in five.
  double detectable(double level) const;

  Estimate difference{};
  std::size_t left_out = 0;  ///< Trials in which either has no value.
  bool by_task = false;
  double p = std::nan("");  ///< Two-sided; NaN if there is no test.
  std::string remark{};     ///< Why there is none, or what else a reader must know.
};

/// Holm's step-down adjustment. NaN stays NaN, and counts as no test.
std::vector<double> holm(std::span<const double> p_values);

}  // namespace askbench
