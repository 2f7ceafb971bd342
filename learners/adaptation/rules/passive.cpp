#include <algorithm>

#include "learners/adaptation/adapting_learner.hpp"
#include "learners/builtin.hpp"

namespace askbench {
namespace {

std::vector<Item> plan_nothing(const Briefing<Adaptation>& /*briefing*/,
                               const Geometry& /*geometry*/) {
  return {};
}

/// As many points as the budget allows: in random order, or spread at random over a stream.
std::vector<Item> plan_at_random(const Briefing<Adaptation>& briefing, const Geometry& geometry) {
  const bool stream = briefing.setup.stream;
  std::vector<Item> plan = first_items(stream ? briefing.rounds : geometry.target()->rows());
  const std::size_t count = std::min(plan.size(), briefing.horizon);
  Random(briefing.random).sample_to_front(std::span(plan), count);
  plan.resize(count);
  if (stream) std::ranges::sort(plan);
  return plan;
}

}  // namespace

void add_passive_learners(Registry& registry) {
  const auto add = [&](Descriptor descriptor, QueryPlan plan, std::optional<SourceUse> use) {
    registry.add_learner<Adaptation, PlanningLearner>(
        AdaptingLearner::described(std::move(descriptor), {.source_use = use}), plan,
        use.value_or(SourceUse::keep));
  };
  add({.name = "source-only", .summary = "Asks nothing, and predicts from the source."},
      plan_nothing, SourceUse::keep);
  add({.name = "importance-weighted",
       .summary = "Asks nothing, and weighs each source point by the ratio of target to source "
                  "points among its 3k nearest.",
       .needs = {Trait::whole_target}},
      plan_nothing, SourceUse::weigh);
  add({.name = "target-only",
       .summary = "Asks random target points, and predicts from those alone.",
       .capabilities = {Capability::randomised}},
      plan_at_random, SourceUse::ignore);
  add({.name = "source-and-target",
       .summary = "Asks random target points, and predicts from those and the source.",
       .capabilities = {Capability::randomised}},
      plan_at_random, std::nullopt);
}

}  // namespace askbench
