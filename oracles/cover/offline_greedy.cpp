#include "oracles/builtin.hpp"
#include "sim/protocols/cover/greedy_order.hpp"

namespace askbench {

void add_offline_greedy(Registry& registry) {
  const auto by = [](GainRule rule) {
    return [rule](const Cover::Setup& setup, const Cover::Truth& log) {
      return greedy_order(rule, setup, distinct_objectives(log));
    };
  };
  registry.add_reference<Cover>(
      {.name = "offline-adaptive-residual",
       .summary = "One ordering, built greedily in hindsight from gains relative to what is left.",
       .source = "Azar and Gamzu, SODA 2011"},
      by(GainRule::relative));
  registry.add_reference<Cover>(
      {.name = "offline-cumulative",
       .summary = "One ordering, built greedily in hindsight from plain gains in min(F, 1).",
       .source = "Streeter and Golovin, NIPS 2008"},
      by(GainRule::cumulative));
}

}  // namespace askbench
