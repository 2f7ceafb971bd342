#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace askbench {

/// A priority queue of the places 0 to size - 1, whose finite values can be changed.
class Tournament {
 public:
  /// Every value starts at 0.
  explicit Tournament(std::size_t size)
      : size_(size), leaves_(std::bit_ceil(size)), best_(2 * leaves_, taken) {
    std::fill_n(&best_[leaves_], size, 0);
    replay_all();
  }

  /// It ignores a place that has been taken.
  void set(std::size_t place, double value) {
    std::size_t node = leaves_ + place;
    if (best_[node] == taken) return;
    best_[node] = value;
    while ((node /= 2) > 0) replay(node);
  }

  void set_all(const auto& value_at) {
    for (std::size_t place = 0; place < size_; ++place) {
      if (best_[leaves_ + place] != taken) best_[leaves_ + place] = value_at(place);
    }
    replay_all();
  }

  /// Removes and returns the first place with the greatest value. One must be left.
  std::size_t take_greatest() {
    std::size_t node = 1;
    while (node < leaves_) node = 2 * node + (best_[2 * node] < best_[2 * node + 1] ? 1 : 0);
    set(node - leaves_, taken);
    return node - leaves_;
  }

 private:
  static constexpr double taken = -HUGE_VAL;

  void replay(std::size_t node) { best_[node] = std::max(best_[2 * node], best_[2 * node + 1]); }
  void replay_all() {
    for (std::size_t node = leaves_; node-- > 1;) replay(node);
  }

  std::size_t size_;
  std::size_t leaves_;
  std::vector<double> best_;  ///< A binary tree: node n has the children 2n and 2n + 1.
};

}  // namespace askbench
