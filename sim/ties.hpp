#pragma once

#include <cstdint>

namespace askbench {

/// The order in which rows win ties, so that their order in a file decides nothing. Each trial has
/// its own, which all learners share.
class TieOrder {
 public:
  /// The lowest id wins.
  TieOrder() = default;
  /// A pseudo-random order, chosen by the key.
  constexpr explicit TieOrder(std::uint64_t key) : key_(key), shuffled_(true) {}

  bool shuffled() const { return shuffled_; }

  /// Of rows that tie, the one with the least rank wins. No two have the same.
  std::uint64_t rank(std::uint32_t id) const {
    if (!shuffled_) return id;
    // SplitMix64 (Steele, Lea and Flood, 2014), each step of which is a bijection.
    std::uint64_t mixed = key_ + id * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30U) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27U) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31U;
  }

  bool before(std::uint32_t first, std::uint32_t second) const {
    return rank(first) < rank(second);
  }

 private:
  std::uint64_t key_ = 0;
  bool shuffled_ = false;
};

}  // namespace askbench
