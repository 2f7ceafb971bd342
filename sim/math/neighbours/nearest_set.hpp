#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

/// The nearest of the neighbours offered so far.
class NearestSet {
 public:
  /// `capacity` is at least 1.
  explicit NearestSet(std::size_t capacity) : capacity_(capacity) { kept_.reserve(capacity); }

  void clear() {
    kept_.clear();
    reach_ = std::numeric_limits<double>::infinity();
  }

  /// No neighbour whose distance is greater can enter.
  double reach() const { return reach_; }

  void offer(Neighbour neighbour) {
    if (neighbour.distance > reach_) return;
    if (kept_.size() == capacity_) {
      if (kept_.front() < neighbour) return;
      std::ranges::pop_heap(kept_, std::less{});
      kept_.pop_back();
    }
    kept_.push_back(neighbour);
    std::ranges::push_heap(kept_, std::less{});
    if (kept_.size() == capacity_) reach_ = kept_.front().distance;
  }

  /// The neighbours, nearest first. The set must be cleared before it is offered more.
  std::span<const Neighbour> sorted() {
    std::ranges::sort(kept_, std::less{});
    return kept_;
  }

 private:
  std::size_t capacity_;
  std::vector<Neighbour> kept_;
  double reach_ = std::numeric_limits<double>::infinity();
};

}  // namespace askbench
