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

/// Safe-EMMA's usual k and k'.
constexpr std::size_t cover_k = 7;
constexpr std::size_t neighbourhood = 21;
/// Each target point is linked to so many others, and a test point hears from so many.
constexpr std::size_t links = 8;
constexpr std::size_t voters = 5;

class Surveyor final : public Adaptation::Learner {
 public:
  explicit Surveyor(const Briefing<Adaptation>& briefing)
      : setup_(briefing.setup),
        geometry_(Geometry::of(setup_, briefing.parameters["distance"].text())),
        trust_(briefing.parameters["trust"].real()),
        spreader_(setup_.derived->get(briefing.parameters["distance"].text(),
                                      [&] { return TargetGraph(geometry_, links); }),
                  briefing.parameters["spread"].real()),
        sites_(setup_.target->rows()) {
    const auto& around = geometry_.neighbourhoods(neighbourhood);
    const auto deficits = deficits_of(geometry_, cover_k, neighbourhood);
    const auto cover =
        greedy_multiset_cover(around, geometry_.sources(), deficits, safe_set(deficits));
    left_ = std::ceil(briefing.parameters["labels"].real() * static_cast<double>(cover.size()));
    std::vector<Item> order = first_items(sites_.size());
    Random(briefing.random)
        .shuffle(std::span(order));  // Uncertainties tie, and files are often sorted.
    for (Item x = 0; x < sites_.size(); ++x) {
      sites_[x].lot = order[x];
      for (std::size_t rank = 0; rank < around.width; ++rank)
        hear(around[x][rank], rank, sites_[x].all);
      reconsider(x);
    }
  }

  Move act(const Adaptation::Context& /*context*/) override {
    if (left_-- < 1) return Done{};
    while (true) {
      const auto [filed, lot, x] = open_.top();
      open_.pop();
      Site& site = sites_[x];
      if (site.asked || site.filed != filed) continue;
      site.filed = -1;
      if (doubt(site) < filed) {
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
    const NeighbourLists& sources = geometry_.nearest_sources(embedded, neighbourhood - 1);
    const NeighbourLists& targets = geometry_.nearest_targets(embedded, neighbourhood - 1);
    std::vector<Adaptation::Label> predicted(points->rows());
    std::vector<Neighbour> both;
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      ClassVotes ballot;
      both.clear();
      std::ranges::merge(sources[i], targets[i], std::back_inserter(both), std::less{});
      for (std::size_t rank = 0; rank < std::min(both.size(), neighbourhood - 1); ++rank)
        hear(both[rank].id, rank, ballot);
      for (std::size_t rank = 0; rank < std::min(targets[i].size(), voters); ++rank) {
        const double share = 0.44 / static_cast<double>(1 + rank);  // The five add up to 1.
        ballot.add(sites_[targets[i][rank].id - geometry_.sources()].bought, share);
      }
      // Where nothing else is known, the nearest source point decides.
      ballot.add((*setup_.source.labels)[sources[i][0].id], 1e-6);
      predicted[i] = ballot.winner();
    }
    return predicted;
  }

 private:
  /// A target point.
  struct Site {
    ClassVotes bought;
    ClassVotes all;
    double pending = 0;  ///< The influence of the queries that are still out.
    double filed = -1;   ///< The doubt under which it waits in `open_`: never less than its own.
    Item lot = 0;
    bool asked = false;
  };

  /// A source point's vote falls with its rank among all the neighbours. Twenty add up to `trust`.
  void hear(std::uint32_t id, std::size_t rank, ClassVotes& ballot) const {
    const auto place = static_cast<double>(3 + rank);
    if (id < geometry_.sources())
      ballot.add((*setup_.source.labels)[id], trust_ / (0.837 * place * std::sqrt(place)));
  }

  double doubt(const Site& site) const {
    return site.all.doubt(setup_.classes.size(), site.pending);
  }

  void reconsider(Item x) {
    Site& site = sites_[x];
    if (site.asked || doubt(site) <= site.filed) return;
    site.filed = doubt(site);
    open_.emplace(site.filed, site.lot, x);
  }

  /// Keeps further queries away from one that is out, or lets them back.
  void await(Item item, double change) {
    for (const auto [x, strength] : spreader_.from(item)) {
      sites_[x].pending += change * strength;
      if (change < 0) reconsider(x);
    }
  }

  const Adaptation::Setup& setup_;
  const Geometry& geometry_;
  double trust_;
  LabelSpreader spreader_;
  std::vector<Site> sites_;
  std::priority_queue<std::tuple<double, Item, Item>> open_;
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
       .capabilities = {Capability::randomised},
       .needs = {Trait::whole_target, Trait::classes}});
}

}  // namespace askbench
