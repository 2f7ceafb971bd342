// The two standard rules of pool-based active learning.

#include <algorithm>
#include <cmath>
#include <queue>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/adaptation/rules/tournament.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

/// Asks the point of which the predictor is least sure. Votes tie often and files are often sorted,
/// so ties go by a random order.
class Uncertainty final : public AdaptingLearner {
 public:
  explicit Uncertainty(const Briefing<Adaptation>& briefing)
      : AdaptingLearner(briefing),
        order_(first_items(briefing.setup.target->rows())),
        places_(order_.size()),
        open_(order_.size()) {
    Random(briefing.random).shuffle(std::span(order_));
    for (Item place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  }

  Move act(const Adaptation::Context& /*context*/) override {
    const auto [uncertainties, changed] = predictor().uncertainties();
    if (changed) {
      for (const Item x : *changed) open_.set(places_[x], uncertainties[x]);
    } else {
      open_.set_all(
          [this, values = uncertainties](std::size_t place) { return values[order_[place]]; });
    }
    return order_[open_.take_greatest()];
  }

 private:
  std::vector<Item> order_;
  std::vector<Item> places_;
  Tournament open_;
};

/// Asks the point farthest from the source and from all that it has asked. Distances only fall, so
/// a point's is brought up to date only when it leads.
class KCentre final : public AdaptingLearner {
 public:
  explicit KCentre(const Briefing<Adaptation>& briefing) : AdaptingLearner(briefing) {
    const bool alone = briefing.parameters["source"].text() == "ignore";
    const NeighbourLists* nearest =
        alone ? nullptr : &geometry().nearest_sources(geometry().target(), 1);
    for (Item x = 0; x < geometry().target()->rows(); ++x)
      open_.push({alone ? HUGE_VAL : (*nearest)[x][0].distance, x, 0});
  }

  Move act(const Adaptation::Context& /*context*/) override {
    while (true) {
      Candidate leader = open_.top();
      open_.pop();
      std::vector<double> point = geometry().target()->row(leader.x);
      if (leader.centres_seen == centres_.size()) {
        centres_.push_back(std::move(point));
        return leader.x;
      }
      for (; leader.centres_seen < centres_.size(); ++leader.centres_seen)
        leader.gap =
            std::min(leader.gap, distance(point, centres_[leader.centres_seen], geometry().norm()));
      open_.push(leader);
    }
  }

 private:
  struct Candidate {
    double gap;
    Item x;
    std::size_t centres_seen;

    bool operator<(const Candidate& other) const {
      return std::tie(gap, other.x) < std::tie(other.gap, x);
    }
  };

  std::priority_queue<Candidate> open_;
  std::vector<std::vector<double>> centres_;
};

}  // namespace

void add_active_learning(Registry& registry) {
  registry.add_learner<Adaptation, Uncertainty>(AdaptingLearner::described(
      {.name = "uncertainty",
       .summary = "Asks the point whose two likeliest classes are closest or, in regression, whose "
                  "neighbours vary most.",
       .source = "after Lewis and Gale, SIGIR 1994",
       .capabilities = {Capability::randomised},
       .needs = {Trait::whole_target}}));
  registry.add_learner<Adaptation, KCentre>(AdaptingLearner::described(
      {.name = "k-centre",
       .summary = "Asks the point that is farthest from every labelled one.",
       .source = "Gonzalez, 1985; for active learning, Sener and Savarese, ICLR 2018",
       .needs = {Trait::whole_target}}));
}

}  // namespace askbench
