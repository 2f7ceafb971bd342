#include "learners/search/models/regression.hpp"

#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/math/ridge/best_row.hpp"

namespace askbench {

Regression::Regression(const Search::Arms& first, bool changing, double ridge, TieOrder ties)
    : first_(first),
      arms_(first),
      ties_(ties),
      pool_(changing ? nullptr : linear_scores(*first, ridge, ties)),
      plain_(changing ? std::make_unique<Ridge>(first->columns(), ridge) : nullptr) {}

void Regression::follow(const Search::Arms& arms) {
  if (!pool_ || !arms || arms == first_) return;
  plain_ = std::make_unique<Ridge>(std::move(pool_->ridge()));
  pool_ = nullptr;
}

void Regression::offer(const Search::Arms& arms) {
  if (arms == arms_) return;
  follow(arms);
  arms_ = arms ? arms : first_;
}

void Regression::add(const Search::Arms& arms, Item item, double reward) {
  follow(arms);
  ++observations_;
  if (pool_) {
    pool_->add(item, reward);
  } else {
    plain_->add((arms ? arms : first_)->row(item), reward);
  }
}

Item Regression::best(Bonus bonus, std::span<const std::uint8_t> closed) {
  if (pool_) return pool_->best(bonus, closed);
  BestRow best(ties_, plain_->mean_scale());
  const std::vector<double> squared_widths =
      bonus.any() ? plain_->squared_widths(*arms_) : std::vector<double>(closed.size());
  std::vector<double> x(arms_->columns());
  for (Item item = 0; item < closed.size(); ++item) {
    if (closed[item] != 0) continue;
    arms_->read(item, x);
    best.offer(item, dot(x, plain_->estimate()) + bonus(std::sqrt(squared_widths[item])));
  }
  return best.winner();
}

Prediction Regression::predict(Item item) const {
  return pool_ ? pool_->predict(item) : plain_->predict(arms_->row(item));
}

}  // namespace askbench
