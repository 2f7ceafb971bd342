#include "learners/adaptation/predictors/label_spreader.hpp"

#include <algorithm>
#include <deque>

namespace askbench {

TargetGraph::TargetGraph(const Geometry& geometry, std::size_t k) {
  const Matrix& target = *geometry.target();
  const SparseRows outward = neighbour_graph(target, k, geometry.norm());
  const SparseRows inward = outward.transposed(target.rows());
  for (Item x = 0; x < target.rows(); ++x) {
    double degree = 0;
    for (const SparseRows* half : {&outward, &inward}) {
      for (std::size_t i = half->starts[x]; i < half->starts[x + 1]; ++i) {
        links_.push(half->columns[i], 1 / half->values[i]);
        degree += links_.values.back();
      }
    }
    links_.end_row();
    degrees_.push_back(std::max(degree, 1.0));
  }
}

LabelSpreader::LabelSpreader(const TargetGraph& graph, double persistence)
    : graph_(graph), persistence_(persistence), settled_(graph.links().size()), moving_(settled_) {}

// Walks are sent out from the origin. As the links are symmetric, the visits that a point gets for
// its degree are in proportion to its own chance of reaching the origin.
std::span<const LabelSpreader::Influence> LabelSpreader::from(Item origin) {
  constexpr double faint = 0.002;  // Fewer walks than this stay where they are.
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
