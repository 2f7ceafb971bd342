#include <algorithm>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/adaptation/rules/anda.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

/// Decides on each point in turn, with N(x) taken among the source and the points so far. A label
/// that is on its way counts as bought. Outside a stream the points come in a random order.
class SequentialAnda final : public AdaptingLearner {
 public:
  explicit SequentialAnda(const Briefing<Adaptation>& briefing)
      : AdaptingLearner(briefing),
        k_(briefing.parameters["k"].count()),
        order_(first_items(geometry().target()->rows())),
        earlier_(order_.size(), briefing.parameters["k_prime"].count() - 1, briefing.ties),
        labelled_(geometry().sources(), true) {
    labelled_.resize(labelled_.size() + order_.size());
    if (!briefing.setup.stream) {
      order_ = in_random_order(std::move(order_), briefing);
    } else if (briefing.parameters["expire"].given()) {
      lifetime_ = briefing.parameters["expire"].count();
    }
    find_earlier(briefing.parameters["k_prime"].count() - 1);
  }

  void arrive(Item x) override {
    if (x >= lifetime_) forget_before(static_cast<Item>(x - lifetime_));
  }

  Move act(const Adaptation::Context& context) override {
    if (context.arriving) return claim(*context.arriving) ? Move(*context.arriving) : Pass{};
    for (; next_ < order_.size(); ++next_) {
      if (claim(next_)) return order_[next_++];
    }
    return Done{};
  }

  void miss(Ticket /*ticket*/, const Item& x) override {
    labelled_[geometry().sources() + x] = false;
  }

 private:
  /// The source counts as having come in the round before the first, and expires with that round.
  void find_earlier(std::size_t count) {
    const Geometry::Points& target = geometry().target();
    const TrialNeighbours& sources = geometry().nearest_sources(
        lifetime_ < order_.size() ? row_range(target, 0, lifetime_) : target, count);
    for (std::size_t turn = 0; turn < sources.size(); ++turn)
      earlier_.offer(turn, sources, order_[turn]);
    show_earlier_rows(
        select_rows(target, order_),
        [&](std::uint32_t turn) { return geometry().sources() + order_[turn]; }, lifetime_,
        geometry().norm(), earlier_);
  }

  /// Whether the point of this turn lacks labels. If so it counts as asked.
  bool claim(std::size_t turn) {
    const auto labelled = [&](const Neighbour& each) -> bool { return labelled_[each.id]; };
    const bool lacks = std::cmp_less(std::ranges::count_if(earlier_[turn], labelled), k_);
    labelled_[geometry().sources() + order_[turn]] = lacks;
    return lacks;
  }

  std::size_t k_;
  std::size_t lifetime_ = unlimited;
  std::vector<Item> order_;  ///< The target row of each turn.
  NeighbourLists
      earlier_;  ///< For each turn, the nearest points that came before and are unexpired.
  std::vector<bool> labelled_;
  std::size_t next_ = 0;
};

}  // namespace

void add_anda_sequential(Registry& registry) {
  const auto no_stream = [](const Value& /*table*/, const Outline& outline) {
    return !outline.offers(Trait::stream);
  };
  registry.add_learner<Adaptation, SequentialAnda>(described_as_anda(
      {.name = "anda-sequential",
       .summary = "Takes the target points in turn, and asks one that has fewer than k labels "
                  "among its k' nearest so far. Outside a stream their order is random.",
       .source = "after Berlind and Urner, ICML 2015",
       .parameters = {
           Parameter{"expire", types::whole(1), types::unset(),
                     "in a stream, forget points and labels after so many rounds, the source's too"}
               .idle_if(no_stream, "labels grow old only in a stream")}}));
}

}  // namespace askbench
