#include <algorithm>
#include <cmath>
#include <numeric>

#include "learners/builtin.hpp"
#include "learners/search/models/neighbour_model.hpp"
#include "sim/math/largest_product.hpp"

namespace askbench {
namespace {

/// With b queries left after this one, an item is worth its own chance p, plus the expected sum of
/// the b largest chances once its label is known. One-step search takes b as 0.
class ActiveSearch final : public Search::Learner {
 public:
  ActiveSearch(const Briefing<Search>& briefing, bool looks_ahead)
      : ties_(briefing.ties),
        model_(*briefing.setup.features, briefing.parameters, ties_),
        threshold_(briefing.setup.rewards.threshold.value_or(0)),
        left_(looks_ahead ? briefing.horizon : 0),
        changed_(briefing.setup.features->rows()) {
    for (const auto& [item, reward] : briefing.setup.start) model_.label(item, reward > threshold_);
  }

  Move act(const Search::Context& context) override {
    closed_ = context.closed;
    left_ -= left_ > 0 ? 1 : 0;
    ahead_ = left_ == 0 ? 0 : std::min<std::size_t>(left_, std::ranges::count(closed_, 0) - 1);
    best_ = ahead_ == 0 ? likeliest() : look_ahead();
    return best_.item;
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    model_.label(item, feedback.reward > threshold_);
  }

  Value::Table explain(const Item& /*item*/) const override { return {{"score", best_.value}}; }

 private:
  /// Ordered from best to worst, and then by the order of ties.
  struct Valued {
    double value = 0;
    std::uint64_t rank = 0;
    Item item = 0;

    bool operator==(const Valued&) const = default;
    std::partial_ordering operator<=>(const Valued& other) const {
      return value != other.value ? other.value <=> value : rank <=> other.rank;
    }
  };

  Valued valued(Item item, double value) const { return {value, ties_.rank(item), item}; }

  Valued likeliest() const {
    struct Chances {
      const NeighbourModel& model;
      double operator[](Item item) const { return model.chance(item); }
    };
    const Item item = best_open(Chances{model_}, closed_, ties_);
    return valued(item, model_.chance(item));
  }

  /// Values the items in order of an upper bound, until no other can be the best.
  Valued look_ahead() {
    open_.clear();
    std::size_t most_followers = 0;
    for (Item item = 0; item < closed_.size(); ++item) {
      if (closed_[item] != 0) continue;
      open_.push_back(valued(item, model_.chance(item)));
      most_followers = std::max(most_followers, model_.count_followers(item));
    }
    const std::size_t needed = std::min(open_.size(), ahead_ + most_followers + 1);
    std::ranges::partial_sort(open_, open_.begin() + static_cast<std::ptrdiff_t>(needed));
    std::vector<Valued> bounds = optimistic_values();
    const auto worse = std::greater{};
    std::ranges::make_heap(bounds, worse);
    Valued best{.value = -1};
    for (; !bounds.empty() && bounds.front().value >= best.value; bounds.pop_back()) {
      std::ranges::pop_heap(bounds, worse);
      const Item item = bounds.back().item;
      const double p = model_.chance(item);
      best = std::min(best,
                      valued(item, p + p * top_sum(item, true) + (1 - p) * top_sum(item, false)));
    }
    return best;
  }

  /// An upper bound on each open item's value. For any level L, the sum of the b largest chances is
  /// at most b L + sum max(0, chance - L).
  std::vector<Valued> optimistic_values() const {
    const double level = open_[ahead_ - 1].value;
    const auto above = [level](double chance) { return std::max(0.0, chance - level); };
    double base = 0;
    for (const Valued& each : std::span(open_).first(ahead_)) base += each.value;
    // What each item would add to that sum if one more neighbour were positive, or negative.
    std::vector<std::pair<double, double>> changes(closed_.size());
    for (const auto& [chance, rank, item] : open_) {
      changes[item] = {above(model_.chance_after(item, true)) - above(chance),
                       above(model_.chance_after(item, false)) - above(chance)};
    }
    std::vector<Valued> bounds = open_;
    for (auto& [value, rank, item] : bounds) {
      double up = 0;
      double down = 0;
      model_.for_each_follower(item, [&](Item follower) {
        up += changes[follower].first;
        down += changes[follower].second;
      });
      value = (value + base - above(value) + value * up + (1 - value) * down) * (1 + 1e-9);
    }
    return bounds;
  }

  /// The sum of the b largest chances of the other open items, if this one had this label.
  double top_sum(Item item, bool positive) {
    ++stamp_;
    changed_[item] = stamp_;
    chances_.clear();
    model_.for_each_follower(item, [&](Item follower) {
      changed_[follower] = stamp_;
      if (closed_[follower] == 0) chances_.push_back(model_.chance_after(follower, positive));
    });
    const std::size_t enough = chances_.size() + ahead_;
    for (auto other = open_.begin(); other != open_.end() && chances_.size() < enough; ++other) {
      if (changed_[other->item] != stamp_) chances_.push_back(other->value);
    }
    std::ranges::sort(chances_, std::greater{});  // So that equal chances give equal sums.
    return std::accumulate(chances_.begin(), chances_.begin() + static_cast<std::ptrdiff_t>(ahead_),
                           0.0);
  }

  TieOrder ties_;
  NeighbourModel model_;
  double threshold_;
  std::size_t left_;
  std::size_t ahead_ = 0;  ///< b
  std::span<const std::uint8_t> closed_;
  std::vector<Valued> open_;
  Valued best_;
  std::vector<std::size_t> changed_;  ///< Equal to `stamp_` for the items that `top_sum` revalues.
  std::size_t stamp_ = 0;
  std::vector<double> chances_;
};

}  // namespace

void add_active_search(Registry& registry) {
  registry.add_learner<Search, ActiveSearch>(
      {.name = "knn-search",
       .summary = "Plays the item that its labelled neighbours make most likely to be positive.",
       .parameters = NeighbourModel::parameters(),
       .needs = {Trait::pool}},
      false);
  registry.add_learner<Search, ActiveSearch>(
      {.name = "ens",
       .summary =
           "Like knn-search, but also values what a label would do for the rest of the budget.",
       .source = "Jiang et al., ICML 2017",
       .parameters = NeighbourModel::parameters(),
       .needs = {Trait::pool}},
      true);
}

}  // namespace askbench
