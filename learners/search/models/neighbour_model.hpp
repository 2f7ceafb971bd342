#pragma once

#include <span>
#include <vector>

#include "sim/protocols/search.hpp"

namespace askbench {

/// The chance that an item is positive, from its k nearest other items:
/// (a + positive neighbours) / (a + a' + labelled neighbours).
class NeighbourModel {
 public:
  static std::vector<Parameter> parameters();

  /// The graph is built once for all who share the pool.
  NeighbourModel(const Matrix& pool, const Parameters& parameters);

  void label(Item item, bool positive);

  double chance(Item item) const { return positives_[item] / labelled_[item]; }
  /// Its chance if one more of its neighbours had this label.
  double chance_after(Item item, bool positive) const {
    return (positives_[item] + (positive ? 1 : 0)) / (labelled_[item] + 1);
  }
  /// The items that have this one among their neighbours.
  std::span<const Item> followers(Item item) const { return followers_.columns_of(item); }

 private:
  const SparseRows& followers_;
  std::vector<double> positives_;
  std::vector<double> labelled_;
};

}  // namespace askbench
