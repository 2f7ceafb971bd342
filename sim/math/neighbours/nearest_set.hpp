#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

/// The nearest of the neighbours offered so far, by (distance, id).
class NearestSet {
 public:
  /// It keeps `capacity` of them, at least 1, and up to `spare` more that tie with the farthest.
  explicit NearestSet(std::size_t capacity, std::size_t spare = 0)
      : capacity_(capacity), spare_(spare) {
    kept_.reserve(capacity);
  }

  void clear() {
    kept_.clear();
    tied_.clear();
    reach_ = std::numeric_limits<double>::infinity();
  }

  /// No neighbour whose distance is greater can enter.
  double reach() const { return reach_; }

  void offer(Neighbour neighbour) {
    if (neighbour.distance <= reach_) admit(neighbour);
  }

  /// The neighbours, nearest first. The set must be cleared before it is offered more.
  std::span<const Neighbour> sorted() {
    std::ranges::sort(kept_, std::less{});
    kept_.insert(kept_.end(), tied_.begin(), tied_.end());
    tied_.clear();
    return kept_;
  }

 private:
  void admit(Neighbour neighbour) {
    if (kept_.size() < capacity_) {
      kept_.push_back(neighbour);
      std::ranges::push_heap(kept_, std::less{});
      if (kept_.size() == capacity_) reach_ = kept_.front().distance;
      return;
    }
    if (neighbour < kept_.front()) {
      std::ranges::pop_heap(kept_, std::less{});
      std::swap(neighbour, kept_.back());
      std::ranges::push_heap(kept_, std::less{});
      reach_ = kept_.front().distance;
    }
    if (neighbour.distance > reach_) {
      tied_.clear();
    } else if (tied_.size() < spare_) {
      tied_.push_back(neighbour);
    }
  }

  std::size_t capacity_;
  std::size_t spare_;
  std::vector<Neighbour> kept_;  ///< A heap, with the farthest on top.
  std::vector<Neighbour> tied_;
  double reach_ = std::numeric_limits<double>::infinity();
};

}  // namespace askbench
