#pragma once

#include <memory>

#include "sim/protocols/search.hpp"

namespace askbench {

/// The one ridge state and selection routine of the linear learners. A fixed pool gets the tuned
/// search. From the first round that has other features, every arm is scored in full.
///
/// Wherever arms are passed, null stands for those of the first round, as in `Feedback::arms`.
class Regression {
 public:
  /// If the arms are known to be `changing`, the tuned search is never set up.
  Regression(const Search::Arms& first, bool changing, double ridge, TieOrder ties);

  /// Makes these the arms that `best` and `predict` speak of.
  void offer(const Search::Arms& arms);
  const Matrix& arms() const { return *arms_; }

  /// `arms` are those of the item's round.
  void add(const Search::Arms& arms, Item item, double reward);
  /// Takes out an observation, if that is quicker than starting anew; see `LinearScores::forget`.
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
  /// Gives up the tuned search if these arms are not the pool that it indexes.
  void follow(const Search::Arms& arms);

  Search::Arms first_;
  Search::Arms arms_;
  TieOrder ties_;
  std::unique_ptr<LinearScores> pool_;  ///< Exactly one of this and the next is set.
  std::unique_ptr<Ridge> plain_;
  std::size_t observations_ = 0;
};

}  // namespace askbench
