#include "analysis/statistics/paired.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace askbench {

Paired::Paired(std::span<const double> first, std::span<const double> second, std::size_t tasks) {
  const std::size_t trials = std::min(first.size(), second.size());
  by_task = tasks > 1;
  std::vector<std::vector<double>> units(by_task ? std::min(tasks, trials) : 1);
  std::set<std::pair<double, double>> distinct;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const double gap = first[trial] - second[trial];
    left_out += std::isnan(gap) ? 1 : 0;
    if (std::isnan(gap)) continue;
    units[trial % units.size()].push_back(gap);
    if (distinct.size() < 64) distinct.emplace(first[trial], second[trial]);
  }
  if (!by_task) gaps = units[0];
  for (const std::vector<double>& unit : units) {
    if (by_task && !unit.empty()) gaps.push_back(estimate_mean(unit).mean);
  }
  difference = estimate_mean(gaps);
  if (gaps.size() < 2) {
    remark = "too few trials for a test";
  } else if (varies()) {
    p = 2 * student_tail(static_cast<double>(gaps.size() - 1),
                         std::abs(difference.mean) / difference.standard_error());
  } else if (difference.mean == 0) {
    remark = "identical";
  } else if (distinct.size() == 1) {
    remark = "the trials are identical replicates, so there is no test";
  } else {
    p = std::ldexp(2.0, -static_cast<int>(std::min(distinct.size(), gaps.size())));
    remark = "the same difference every time; by the sign test";
  }
  if (left_out > 0)
    remark += fmt::format("{}{} trials left out, as missing or without a value for either",
                          remark.empty() ? "" : "; ", left_out);
}

double Paired::margin(double level) const {
  if (!varies()) return std::nan("");
  return student_quantile(static_cast<double>(difference.count - 1), level) *
         difference.standard_error();
}

double systematic_gap(std::span<const double> first, std::span<const double> second) {
  std::vector<double> gaps;
  double larger_total = 0;
  for (std::size_t trial = 0; trial < std::min(first.size(), second.size()); ++trial) {
    if (std::isnan(first[trial] - second[trial])) continue;
    gaps.push_back(first[trial] - second[trial]);
    larger_total += std::max(first[trial], second[trial]);
  }
  const Estimate gap = estimate_mean(gaps);
  if (gaps.empty() || gap.mean == 0) return 0;
  const auto count = static_cast<double>(gaps.size());
  const bool by_chance =
      gaps.size() > 1 && std::abs(gap.mean) <= larger_total / count / 10 &&
      std::abs(gap.mean) <= student_quantile(count - 1, 0.0005) * gap.standard_error();
  return by_chance ? 0 : gap.mean;
}

}  // namespace askbench
