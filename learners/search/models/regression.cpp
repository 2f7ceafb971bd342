#include "learners/search/models/regression.hpp"

#include <cmath>
#include <limits>

#include "sim/math/kernels.hpp"

namespace askbench {

Regression::Regression(const Search::Arms& arms, bool changing, double ridge)
    : arms_(arms),
      pool_(changing ? nullptr : linear_scores(*arms, ridge)),
      plain_(changing ? std::make_unique<Ridge>(arms->columns(), ridge) : nullptr) {}

void Regression::add(const Search::Arms& arms, Item item, double reward) {
  ++observations_;
  if (pool_) {
    pool_->add(item, reward);
  } else {
    plain_->add(arms->row(item), reward);
  }
}

Item Regression::best(Bonus bonus, std::span<const std::uint8_t> closed) {
  if (pool_) return pool_->best(bonus, closed);
  Item leader = 0;
  double top = -std::numeric_limits<double>::infinity();
  const std::vector<double> squared_widths =
      bonus.any() ? plain_->squared_widths(*arms_) : std::vector<double>(closed.size());
  std::vector<double> x(arms_->columns());
  for (Item item = 0; item < closed.size(); ++item) {
    if (closed[item] != 0) continue;
    arms_->read(item, x);
    const double score = dot(x, plain_->estimate()) + bonus(std::sqrt(squared_widths[item]));
    if (!std::isfinite(score)) overflowed();
    if (score > top) std::tie(top, leader) = std::pair(score, item);
  }
  return leader;
}

Prediction Regression::predict(Item item) const {
  return pool_ ? pool_->predict(item) : plain_->predict(arms_->row(item));
}

}  // namespace askbench
