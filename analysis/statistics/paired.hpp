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

  /// Half the width of Student's interval that misses with this chance on each side; NaN where the
  /// differences do not vary.
  double margin(double level) const;
  /// Whether there are differences that vary by more than rounding.
  bool varies() const { return difference.deviation > 1e-12 * std::abs(difference.mean); }

  std::vector<double> gaps{};  ///< The difference in each trial, or its mean in each task.
  Estimate difference{};
  std::size_t left_out = 0;  ///< Trials in which either has no value.
  bool by_task = false;
  double p = std::nan("");  ///< Two-sided, by Student's t; NaN if there is no test.
  std::string remark{};     ///< Why there is none, or what else a reader must know.
};

/// The mean difference between paired amounts, such as the rounds that two learners played, or 0 if
/// chance explains it: if it is within a tenth of the larger mean, and not significant at 0.1%.
double systematic_gap(std::span<const double> first, std::span<const double> second);

}  // namespace askbench
