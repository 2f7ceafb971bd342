// Active nearest-neighbour domain adaptation (Berlind and Urner, ICML 2015). N(x) is a target point
// and its k' - 1 nearest others. The labels are a cover once every x is asked or has k in N(x).

#include "learners/adaptation/rules/anda.hpp"

#include <fmt/core.h>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/adaptation/rules/multiset_cover.hpp"
#include "learners/builtin.hpp"
#include "sim/math/tie_order.hpp"

namespace askbench {
namespace {

MultisetCover cover_problem(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  return {geometry, briefing.parameters["k"].count(), briefing.parameters["k_prime"].count()};
}

/// It wants all its points equally, so a short budget buys a random part of them.
std::vector<Item> plan_safe(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  return in_random_order(cover_problem(briefing, geometry).safe_set(), briefing);
}

std::vector<Item> plan_emma(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  return cover_problem(briefing, geometry).greedy_cover(first_items(geometry.target()->rows()));
}

std::vector<Item> plan_safe_emma(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  const MultisetCover problem = cover_problem(briefing, geometry);
  return problem.greedy_cover(problem.safe_set());
}

void check_neighbourhood(const Parameters& parameters, const Outline& /*outline*/) {
  if (parameters["k"].count() > parameters["k_prime"].count())
    parameters["k"].expected(
        fmt::format("at most k_prime, which is {}", parameters["k_prime"].count()));
}

}  // namespace

std::vector<Item> in_random_order(std::vector<Item> rows, const Briefing<Adaptation>& briefing) {
  if (briefing.setup.shuffled) return rows;
  return in_tie_order(std::move(rows), briefing.ties);
}

Descriptor described_as_anda(Descriptor descriptor) {
  descriptor.parameters.insert(descriptor.parameters.begin(),
                               {"k_prime", types::whole(1, 100'000), 21,
                                "size of the neighbourhood that must hold k labels; at least k"});
  descriptor.check = check_neighbourhood;
  return AdaptingLearner::described(std::move(descriptor), {.uses_k = true, .uses_distance = true});
}

void add_anda(Registry& registry) {
  const auto add = [&](Descriptor descriptor, QueryPlan plan) {
    descriptor.source = "Berlind and Urner, ICML 2015";
    descriptor.needs = {Trait::whole_target};
    registry.add_learner<Adaptation, PlanningLearner>(described_as_anda(std::move(descriptor)),
                                                      plan);
  };
  add({.name = "anda-safe",
       .summary =
           "Asks each target point that has fewer than k source points among its k' nearest."},
      plan_safe);
  add({.name = "anda-emma",
       .summary = "Asks the point that supplies the most missing labels, until every target point "
                  "is asked or has k labels among its k' nearest."},
      plan_emma);
  add({.name = "anda-safe-emma",
       .summary = "Like anda-emma, asking only points that anda-safe would."},
      plan_safe_emma);
}

}  // namespace askbench
