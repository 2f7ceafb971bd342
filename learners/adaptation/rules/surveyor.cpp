// Every point gathers votes: from the source points among its neighbours, and from the labels
// bought, which spread through the target's graph (Zhu, Ghahramani and Lafferty, ICML 2003). The
// next query is where the votes are few and divided (after Miller and Murray, 2023).

#include <algorithm>
#include <cmath>
#include <queue>

#include "learners/adaptation/predictors/class_votes.hpp"
#include "learners/adaptation/predictors/label_spreader.hpp"
#include "learners/adaptation/rules/multiset_cover.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

class Surveyor final : public Adaptation::Learner {
 public:
  explicit Surveyor(const Briefing<Adaptation>& briefing)
      : setup_(briefing.setup),
        geometry_(briefing),
        trust_(briefing.parameters["trust"].real()),
        graph_(geometry_, links),
        spreader_(graph_, briefing.parameters["spread"].real()),
        sites_(setup_.target->rows()) {
    const auto& around = geometry_.neighbourhoods(neighbourhood);
    const MultisetCover problem(geometry_, cover_k, neighbourhood);
    const std::vector<Item> cover = problem.greedy_cover(problem.safe_set());
    left_ = std::ceil(briefing.parameters["labels"].real() * static_cast<double>(cover.size()));
    for (Item x = 0; x < sites_.size(); ++x) {
      for (std::size_t rank = 0; rank < around.width(); ++rank)
        hear(around[x][rank], rank, sites_[x].all);
      reconsider(x);
    }
  }

  Move act(const Adaptation::Context& /*context*/) override {
    if (left_-- < 1) return Done{};
    while (true) {
      const auto [filed, precedence, x] = open_.top();
      open_.pop();
      Site& site = sites_[x];
      if (site.asked || site.filed != filed) continue;
      site.filed = -1;
      if (uncertainty(site) < filed) {
        reconsider(x);
        continue;
      }
      site.asked = true;
      await(x, 1);
      return x;
    }
  }

  void observe(Ticket /*ticket*/, const Item& item, const Adaptation::Feedback& feedback) override {
    for (const auto [x, strength] : spreader_.from(item)) {
      sites_[x].bought.add(feedback.label, strength);
      sites_[x].all.add(feedback.label, strength);
    }
    await(item, -1);
  }

  void miss(Ticket /*ticket*/, const Item& item) override { await(item, -1); }

  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    const auto& embedded = geometry_.embedded(points);
    const TrialNeighbours& sources = geometry_.nearest_sources(embedded, neighbourhood - 1);
    const TrialNeighbours& targets = geometry_.nearest_targets(embedded, neighbourhood - 1);
    std::vector<Adaptation::Label> predicted(points->rows());
    const NearerFirst nearer{geometry_.ties()};
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      ClassVotes votes;
      // The two lists are merged, to find each source point's rank among all the neighbours.
      for (std::size_t from_source = 0, rank = 0;
           rank < neighbourhood - 1 && from_source < sources.width(); ++rank) {
        const std::size_t from_target = rank - from_source;
        if (from_target == targets.width() ||
            nearer(sources.at(i, from_source), targets.at(i, from_target)))
          hear(sources[i][from_source++], rank, votes);
      }
      for (std::size_t rank = 0; rank < std::min(targets[i].size(), voters); ++rank) {
        const double share = 0.44 / static_cast<double>(1 + rank);  // The five add up to 1.
        votes.add(sites_[targets[i][rank] - geometry_.sources()].bought, share);
      }
      // Where nothing else is known, the nearest source point decides.
      votes.add((*setup_.source.labels)[sources[i][0]], 1e-6);
      predicted[i] = votes.winner();
    }
    return predicted;
  }

 private:
  // Safe-EMMA's default k and k'.
  static constexpr std::size_t cover_k = 7;
  static constexpr std::size_t neighbourhood = 21;
  static constexpr std::size_t links = 8;   ///< Each target point is linked to so many others.
  static constexpr std::size_t voters = 5;  ///< So many target points pass votes to a test point.

  /// A target point.
  struct Site {
    ClassVotes bought;   ///< The votes of the labels bought.
    ClassVotes all;      ///< Those and the source's.
    double pending = 0;  ///< The influence of the queries that are still out.
    double filed = -1;   ///< Its key in `open_`, at least its uncertainty; -1 if it has none.
    bool asked = false;
  };

  /// A source point's vote falls with its rank among all the neighbours. Twenty add up to `trust`.
  void hear(std::uint32_t id, std::size_t rank, ClassVotes& votes) const {
    const auto place = static_cast<double>(3 + rank);
    if (id < geometry_.sources())
      votes.add((*setup_.source.labels)[id], trust_ / (0.837 * place * std::sqrt(place)));
  }

  double uncertainty(const Site& site) const {
    return site.all.uncertainty(setup_.classes.size(), site.pending);
  }

  /// Files a point again if its uncertainty has risen. A fall is noticed when the point leads.
  void reconsider(Item x) {
    Site& site = sites_[x];
    if (site.asked || uncertainty(site) <= site.filed) return;
    site.filed = uncertainty(site);
    open_.emplace(site.filed, ~geometry_.ties().rank(x), x);
  }

  /// Adds a query's influence to what is pending (change = 1), which keeps further queries away
  /// from it, or takes that back (change = -1).
  void await(Item item, double change) {
    for (const auto [x, strength] : spreader_.from(item)) {
      sites_[x].pending += change * strength;
      if (change < 0) reconsider(x);
    }
  }

  const Adaptation::Setup& setup_;
  Geometry geometry_;
  double trust_;
  TargetGraph graph_;
  LabelSpreader spreader_;
  std::vector<Site> sites_;
  /// Each point with its filed uncertainty and its precedence in ties, the greatest first.
  std::priority_queue<std::tuple<double, std::uint64_t, Item>> open_;
  double left_ = 0;
};

}  // namespace

void add_surveyor(Registry& registry) {
  registry.add_learner<Adaptation, Surveyor>(
      {.name = "surveyor",
       .summary = "Spreads each label through the target's neighbour graph, and asks where the "
                  "votes are few and divided.",
       .parameters = {{"labels", types::real_above(0), 0.5,
                       "it stops at this multiple of what anda-safe-emma would ask by default"},
                      {"trust", types::real_above(0), 1.2,
                       "what a neighbourhood full of source points is worth, in labels bought"},
                      {"spread", types::real_within(0.1, 0.99), 0.92,
                       "the share of a label's influence that goes on at each step in the graph"},
                      Geometry::parameter()},
       .needs = {Trait::whole_target, Trait::classes}});
}

}  // namespace askbench
