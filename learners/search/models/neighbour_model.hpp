#pragma once

#include <vector>

#include "sim/math/neighbours/neighbour_table.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {

/// The chance that an item is positive, from its k nearest other items:
/// (a + positive neighbours) / (a + a' + labelled neighbours).
/// An item's followers are the items that have it among their neighbours.
class NeighbourModel {
 public:
  static std::vector<Parameter> parameters();

  /// The neighbours are searched for once, for all who share the pool.
  NeighbourModel(const Matrix& pool, const Parameters& parameters, TieOrder ties);

  void label(Item item, bool positive);

  double chance(Item item) const { return positives_[item] / labelled_[item]; }
  /// Its chance if one more of its neighbours had this label.
  double chance_after(Item item, bool positive) const {
    return (positives_[item] + (positive ? 1 : 0)) / (labelled_[item] + 1);
  }

  std::size_t count_followers(Item item) const {
    return sure_followers_->columns_of(item).size() + tied_followers_.columns_of(item).size();
  }
  void for_each_follower(Item item, const auto& visit) const {
    for (const Item follower : sure_followers_->columns_of(item)) visit(follower);
    for (const Item follower : tied_followers_.columns_of(item)) visit(follower);
  }

 private:
  const SparseRows* sure_followers_;  ///< Those whose neighbours are the same in every trial.
  SparseRows tied_followers_;         ///< The others, in this trial.
  std::vector<double> positives_;
  std::vector<double> labelled_;
};

}  // namespace askbench
