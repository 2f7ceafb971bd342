#include "learners/adaptation/predictors/label_spreader.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "sim/math/tie_order.hpp"

namespace askbench {

TargetGraph::TargetGraph(const Geometry& geometry, std::size_t k) {
  const TrialNeighbours& nearest = geometry.within_target(k);
  const auto push_nearest = [&](Item x, SparseRows& rows) {
    double rank = 0;
    for (const std::uint32_t id : nearest[x]) rows.push(id - geometry.sources(), 1 / ++rank);
  };
  // The order of a point's links sways the approximation in `from`, so it follows the order of
  // ties.
  const std::vector<Item> order = in_tie_order(first_items(nearest.size()), geometry.ties());
  SparseRows outward;
  for (const Item x : order) {
    push_nearest(x, outward);
    outward.end_row();
  }
  const SparseRows inward = outward.transposed(order.size());
  for (Item x = 0; x < order.size(); ++x) {
    push_nearest(x, links_);
    for (std::size_t i = inward.starts[x]; i < inward.starts[x + 1]; ++i)
      links_.push(order[inward.columns[i]], inward.values[i]);
    links_.end_row();
    const auto weights = links_.values_of(x);
    degrees_.push_back(std::max(std::accumulate(weights.begin(), weights.end(), 0.0), 1.0));
  }
}

LabelSpreader::LabelSpreader(const TargetGraph& graph, double persistence)
    : graph_(graph), persistence_(persistence), settled_(graph.links().size()), moving_(settled_) {}

// Walks are sent out from the origin. As the links are symmetric, the visits that a point gets for
// its degree are in proportion to its own chance of reaching the origin.
std::span<const LabelSpreader::Influence> LabelSpreader::from(Item origin) {
  constexpr double faint = 0.002;  // A smaller share of the walks is not followed further.
  if (!reached_.empty() && reached_.front().x == origin) return reached_;
  const SparseRows& links = graph_.links();
  reached_ = {{origin, 0}};
  moving_[origin] = 1;
  for (std::deque<Item> queue{origin}; !queue.empty(); queue.pop_front()) {
    const Item x = queue.front();
    settled_[x] += moving_[x];
    const double flow = persistence_ * std::exchange(moving_[x], 0) / graph_.degree(x);
    for (std::size_t i = links.starts[x]; i < links.starts[x + 1]; ++i) {
      const Item next = links.columns[i];
      const double before = std::exchange(moving_[next], moving_[next] + flow * links.values[i]);
      if (before == 0 && settled_[next] == 0) reached_.push_back({next, 0});
      if (before < faint && moving_[next] >= faint) queue.push_back(next);
    }
  }
  for (auto& [x, strength] : reached_)
    strength = (std::exchange(settled_[x], 0) + std::exchange(moving_[x], 0)) / graph_.degree(x);
  const double own = reached_.front().strength;
  for (Influence& each : reached_) each.strength /= own;
  return reached_;
}

}  // namespace askbench
