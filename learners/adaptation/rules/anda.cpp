// Active nearest-neighbour domain adaptation (Berlind and Urner, ICML 2015). N(x) is a target point
// and its k' - 1 nearest others. The labels are a cover once every x is asked or has k in N(x).

#include <fmt/core.h>

#include <algorithm>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/adaptation/rules/multiset_cover.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

const Geometry::Neighbourhoods& neighbourhoods(const Briefing<Adaptation>& briefing,
                                               const Geometry& geometry) {
  return geometry.neighbourhoods(briefing.parameters["k_prime"].count());
}

std::vector<std::uint32_t> deficits(const Briefing<Adaptation>& briefing,
                                    const Geometry& geometry) {
  return deficits_of(geometry, briefing.parameters["k"].count(),
                     briefing.parameters["k_prime"].count());
}

std::vector<Item> safe(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  std::vector<Item> plan = safe_set(deficits(briefing, geometry));
  // Files are often sorted by class, so a short budget buys a random subset and not the first ids.
  if (plan.size() > briefing.horizon || briefing.may_be_cut) {
    const std::size_t count = std::min(plan.size(), briefing.horizon);
    Random(briefing.random).sample_to_front(std::span(plan), count);
    plan.resize(count);
    if (!briefing.may_be_cut) std::ranges::sort(plan);
  }
  return plan;
}

std::vector<Item> emma(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  return greedy_multiset_cover(neighbourhoods(briefing, geometry), geometry.sources(),
                               deficits(briefing, geometry),
                               first_items(geometry.target()->rows()));
}

std::vector<Item> safe_emma(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  const auto lacking = deficits(briefing, geometry);
  return greedy_multiset_cover(neighbourhoods(briefing, geometry), geometry.sources(), lacking,
                               safe_set(lacking));
}

/// Decides on each point as it comes, with N(x) taken among the source and the points so far. A
/// label that is on its way counts as bought.
class Sequential final : public AdaptingLearner {
 public:
  explicit Sequential(const Briefing<Adaptation>& briefing)
      : AdaptingLearner(briefing),
        k_(briefing.parameters["k"].count()),
        lifetime_(briefing.parameters["expire"].given() ? briefing.parameters["expire"].count()
                                                        : unlimited),
        earlier_(geometry().nearest_earlier(briefing.parameters["k_prime"].count() - 1, lifetime_)),
        labelled_(geometry().sources(), true) {
    labelled_.resize(labelled_.size() + earlier_.size());
  }

  void arrive(Item x) override {
    if (x >= lifetime_) forget_before(static_cast<Item>(x - lifetime_));
  }

  Move act(const Adaptation::Context& context) override {
    if (context.arriving) return claim(*context.arriving) ? Move(*context.arriving) : Pass{};
    for (; next_ < earlier_.size(); ++next_) {
      if (claim(next_)) return next_++;
    }
    return Done{};
  }

  void miss(Ticket /*ticket*/, const Item& x) override {
    labelled_[geometry().sources() + x] = false;
  }

 private:
  /// Whether x lacks labels. If so it counts as asked.
  bool claim(Item x) {
    const auto labelled = [&](const Neighbour& each) -> bool { return labelled_[each.id]; };
    const bool lacks = std::cmp_less(std::ranges::count_if(earlier_[x], labelled), k_);
    labelled_[geometry().sources() + x] = lacks;
    return lacks;
  }

  std::size_t k_;
  std::size_t lifetime_;
  const NeighbourLists& earlier_;
  std::vector<bool> labelled_;
  Item next_ = 0;
};

void check_neighbourhood(const Parameters& parameters, const Outline& outline) {
  if (parameters["k"].count() > parameters["k_prime"].count())
    parameters["k"].expected(
        fmt::format("at most k_prime, which is {}", parameters["k_prime"].count()));
  const Value* expire = parameters.find("expire");
  if (expire != nullptr && expire->given() && !outline.offers(Trait::stream))
    expire->refuse("labels grow old only in a stream");
}

Descriptor described(Descriptor descriptor) {
  descriptor.parameters.insert(descriptor.parameters.begin(),
                               {"k_prime", types::whole(1, 100'000), 21,
                                "size of the neighbourhood that must hold k labels; at least k"});
  descriptor.check = check_neighbourhood;
  return AdaptingLearner::described(std::move(descriptor));
}

}  // namespace

void add_anda(Registry& registry) {
  const auto add = [&](Descriptor descriptor, Plan plan) {
    descriptor.source = "Berlind and Urner, ICML 2015";
    descriptor.needs = {Trait::whole_target};
    registry.add_learner<Adaptation, PlanningLearner>(described(std::move(descriptor)), plan);
  };
  add({.name = "anda-safe",
       .summary =
           "Asks each target point that has fewer than k source points among its k' nearest.",
       .capabilities = {Capability::randomised}},
      safe);
  add({.name = "anda-emma",
       .summary = "Asks the point that supplies the most missing labels, until every target point "
                  "is asked or has k "
                  "labels among its k' nearest."},
      emma);
  add({.name = "anda-safe-emma",
       .summary = "Like anda-emma, asking only points that anda-safe would."},
      safe_emma);
  registry.add_learner<Adaptation, Sequential>(described(
      {.name = "anda-sequential",
       .summary = "Takes the target points in turn, and asks one that has fewer than k labels "
                  "among its k' nearest "
                  "so far.",
       .source = "after Berlind and Urner, ICML 2015",
       .parameters = {
           {"expire", types::whole(1), types::unset(),
            "in a stream, forget points and labels after so many rounds, the source's too"}}}));
}

}  // namespace askbench
