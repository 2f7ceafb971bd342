#include <algorithm>
#include <cmath>
#include <queue>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

/// Asks the point farthest from the source and from all that it has asked. Distances only fall, so
/// a point's distance is brought up to date only when the point leads.
class KCentre final : public AdaptingLearner {
 public:
  explicit KCentre(const Briefing<Adaptation>& briefing)
      : AdaptingLearner(briefing), open_(Nearer{briefing.ties}) {
    const bool alone = briefing.parameters["source"].text() == "ignore";
    const TrialNeighbours* nearest =
        alone ? nullptr : &geometry().nearest_sources(geometry().target(), 1);
    for (Item x = 0; x < geometry().target()->rows(); ++x)
      open_.push({alone ? HUGE_VAL : nearest->distances(x)[0], x, 0});
  }

  Move act(const Adaptation::Context& /*context*/) override {
    while (true) {
      Candidate leader = open_.top();
      open_.pop();
      if (leader.gap == 0) return leader.x;  // Only copies of labelled points are left.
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
    double gap;  ///< Its distance from the source and from the first `centres_seen` centres.
    Item x;
    std::uint32_t centres_seen;
  };

  struct Nearer {
    TieOrder ties;

    bool operator()(const Candidate& a, const Candidate& b) const {
      return a.gap != b.gap ? a.gap < b.gap : ties.before(b.x, a.x);
    }
  };

  std::priority_queue<Candidate, std::vector<Candidate>, Nearer> open_;
  std::vector<std::vector<double>> centres_;
};

}  // namespace

void add_k_centre(Registry& registry) {
  registry.add_learner<Adaptation, KCentre>(AdaptingLearner::described(
      {.name = "k-centre",
       .summary = "Asks the point that is farthest from every labelled one.",
       .source = "Gonzalez, 1985; for active learning, Sener and Savarese, ICLR 2018",
       .needs = {Trait::whole_target}},
      {.uses_distance = true}));
}

}  // namespace askbench
