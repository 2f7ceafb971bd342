#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// Draws uniformly among the open items, in constant time on average however many have closed.
class UniformChoice {
 public:
  explicit UniformChoice(std::size_t items) : items_(items) {
    std::iota(items_.begin(), items_.end(), 0);
  }

  Item draw(std::span<const std::uint8_t> closed, Random& random) {
    while (true) {
      Item& item = items_[random.below(items_.size())];
      if (closed[item] == 0) return item;
      item = items_.back();
      items_.pop_back();
    }
  }

  /// The chance of each open item.
  static double probability(std::span<const std::uint8_t> closed) {
    return 1 / static_cast<double>(std::ranges::count(closed, 0));
  }

 private:
  std::vector<Item> items_;  ///< Those not yet seen to be closed.
};

}  // namespace askbench
