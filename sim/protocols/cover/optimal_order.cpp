#include "sim/protocols/cover/optimal_order.hpp"

#include <algorithm>

#include "sim/math/tie_order.hpp"
#include "sim/protocols/cover/greedy_order.hpp"

namespace askbench {
namespace {

/// Adds `times` to every uncovered set that extends this uncovered one by items from `first` on.
void count_uncovered(const Coverage& coverage, std::size_t set, Item first, std::size_t items,
                     double times, std::span<double> uncovered) {
  uncovered[set] += times;
  for (Item item = first; item < items; ++item) {
    const auto larger = coverage.copy();
    larger->add(item);
    if (larger->deficit() > 0)
      count_uncovered(*larger, set | std::size_t{1} << item, item + 1, items, times, uncovered);
  }
}

}  // namespace

// Every objective that a prefix leaves uncovered pays for the next item, so the best way to go on
// depends only on the prefix's set. Equal orderings go by the set-up's order of ties.
Cover::Action optimal_order(const Cover::Setup& setup, const Cover::Truth& log) {
  const std::size_t items = setup.items();
  const std::size_t all = (std::size_t{1} << items) - 1;
  std::vector<double> uncovered(all + 1);
  for (const auto& [objective, times] : distinct_objectives(log)) {
    count_uncovered(*objective->start(), 0, 0, items, times, uncovered);
  }
  const std::vector<Item> candidates = in_tie_order(first_items(items), setup.ties);
  std::vector<double> to_go(all + 1);
  std::vector<std::uint8_t> best_next(all + 1);
  for (std::size_t set = all; set-- > 0;) {
    double room = setup.truncation;
    for (Item item = 0; item < items; ++item)
      room -= static_cast<double>(set >> item & 1U) * setup.costs[item];
    to_go[set] = HUGE_VAL;
    for (const Item item : candidates) {
      const std::size_t larger = set | std::size_t{1} << item;
      const double loss = uncovered[set] * std::clamp(room, 0.0, setup.costs[item]) + to_go[larger];
      if (larger != set && loss < to_go[set])
        std::tie(to_go[set], best_next[set]) = std::pair(loss, static_cast<std::uint8_t>(item));
    }
  }
  Cover::Action order;
  for (std::size_t set = 0; set != all; set |= std::size_t{1} << order.back())
    order.push_back(best_next[set]);
  return order;
}

}  // namespace askbench
