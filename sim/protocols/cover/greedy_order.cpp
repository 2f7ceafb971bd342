#include "sim/protocols/cover/greedy_order.hpp"

#include <algorithm>
#include <unordered_map>

#include "sim/math/kernels.hpp"
#include "sim/math/tie_order.hpp"

namespace askbench {

std::vector<Recurring> distinct_objectives(std::span<const std::shared_ptr<const Objective>> log) {
  std::vector<Recurring> objectives;
  std::unordered_map<const Objective*, std::size_t> places;
  for (const auto& objective : log) {
    const auto [place, fresh] = places.try_emplace(objective.get(), objectives.size());
    if (fresh) objectives.push_back({objective.get()});
    objectives[place->second].times += 1;
  }
  return objectives;
}

Cover::Action greedy_order(GainRule rule, const Cover::Setup& setup,
                           std::span<const Recurring> objectives, double borrowed) {
  Cover::Action order = in_tie_order(first_items(setup.items()), setup.ties);
  std::vector<std::pair<Recurring, std::unique_ptr<Coverage>>> uncovered;
  for (const Recurring& each : objectives) uncovered.emplace_back(each, each.objective->start());
  std::vector<double> gains(order.size());
  std::vector<double> totals(order.size());
  std::vector<double> before(order.size());  // The mean gains of the last position.
  const auto value = [&](Item item) { return totals[item] / setup.costs[item]; };
  auto next = order.begin();
  for (; next != order.end(); ++next) {
    std::erase_if(uncovered, [](const auto& each) { return each.second->deficit() == 0; });
    std::ranges::fill(totals, 0);
    double count = borrowed;
    for (const auto& [each, coverage] : uncovered) {
      rule_gains(rule, *each.objective, *coverage, gains);
      add_scaled(each.times, gains, totals);
      count += each.times;
    }
    const bool gaining = largest_magnitude(totals) > 0;
    add_scaled(borrowed, before, totals);
    if (!gaining) break;
    // Equal sums of shares can round apart, by the order of their terms.
    const double top = value(*std::ranges::max_element(next, order.end(), {}, value));
    const auto best = std::find_if(next, order.end(),
                                   [&](Item item) { return value(item) >= top * (1 - 1e-13); });
    std::rotate(next, best, best + 1);  // The unused items stay in the order of ties.
    for (const auto& [each, coverage] : uncovered) coverage->add(*next);
    std::swap(before, totals);
    divide(before, count);
  }
  if (borrowed > 0) {
    std::ranges::stable_sort(next, order.end(), std::greater{}, value);
  }
  return order;
}

}  // namespace askbench
