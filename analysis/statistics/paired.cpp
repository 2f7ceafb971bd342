#include "analysis/statistics/paired.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/roles.hpp"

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
  std::vector<double> gaps = by_task ? std::vector<double>{} : units[0];
  for (const std::vector<double>& unit : units) {
    if (by_task && !unit.empty()) gaps.push_back(estimate_mean(unit).mean);
  }
  difference = estimate_mean(gaps);
  if (gaps.size() < 2) {
    remark = "too few trials for a test";
  } else if (difference.deviation > 1e-12 * std::abs(difference.mean)) {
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
    remark += fmt::format("{}{} trials left out, as failed, missing or without a value",
                          remark.empty() ? "" : "; ", left_out);
}

double Paired::margin(double level) const {
  if (std::isnan(p) || difference.deviation <= 1e-12 * std::abs(difference.mean))
    return std::nan("");
  return student_quantile(static_cast<double>(difference.count - 1), level) *
         difference.standard_error();
}

double Paired::detectable(double level) const { return margin(level) + margin(0.2); }

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<Item> order = first_items(p_values.size());
  std::erase_if(order, [&](Item test) { return std::isnan(p_values[test]); });
  std::ranges::sort(order, {}, [&](Item test) { return p_values[test]; });
  std::vector<double> adjusted(p_values.begin(), p_values.end());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    adjusted[order[rank]] = std::min(1.0, highest);
  }
  return adjusted;
}

}  // namespace askbench
