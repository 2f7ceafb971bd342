#pragma once

#include <vector>

#include "sim/protocols/adaptation/geometry.hpp"

namespace askbench {

/// The problem of choosing target points so that each target point x is chosen, or has k labelled
/// points in its neighbourhood N(x). The number that x still lacks is its deficit.
class MultisetCover {
 public:
  /// The geometry must outlive this.
  MultisetCover(const Geometry& geometry, std::size_t k, std::size_t k_prime);

  /// The points that have a deficit before any label is bought.
  std::vector<Item> safe_set() const;

  /// EMMA. While a deficit remains, it takes the candidate x with the largest gain: its own deficit
  /// plus the number of other points that have a deficit and x in their neighbourhood. Every point
  /// of the safe set must be a candidate. The time is linear, but for sorting.
  std::vector<Item> greedy_cover(std::span<const Item> candidates) const;

 private:
  const Geometry& geometry_;
  const TrialNeighbours& neighbourhoods_;
  std::vector<std::uint32_t> deficits_;
};

}  // namespace askbench
