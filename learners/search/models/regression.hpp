#pragma once

#include <memory>

#include "sim/protocols/search.hpp"

namespace askbench {

/// The one ridge state and selection routine of the linear learners. A fixed pool gets the tuned
/// search; arms that change each round are each scored in full.
class Regression {
 public:
  Regression(const Search::Arms& arms, bool changing, double ridge);

  /// Makes these the arms that the queries below speak of.
  void offer(const Search::Arms& arms) {
    if (arms != arms_) arms_ = arms;
  }
  const Matrix& arms() const { return *arms_; }

  /// `arms` are those of the item's round, or null if they never change.
  void add(const Search::Arms& arms, Item item, double reward);
  /// As for `LinearScores`.
  bool forget(Item item, std::span<const Observation> kept) {
    if (!pool_ || !pool_->forget(item, kept)) return false;
    observations_ = kept.size();
    return true;
  }
  Item best(Bonus bonus, std::span<const std::uint8_t> closed);
  Prediction predict(Item item) const;
  const Ridge& ridge() const { return pool_ ? pool_->ridge() : *plain_; }
  double log_det() const { return pool_ ? pool_->log_det() : plain_->log_det(); }
  std::size_t observations() const { return observations_; }

 private:
  Search::Arms arms_;
  std::unique_ptr<LinearScores> pool_;
  std::unique_ptr<Ridge> plain_;
  std::size_t observations_ = 0;
};

}  // namespace askbench
