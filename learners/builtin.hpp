#pragma once

#include "sim/registry.hpp"

namespace askbench {

// Each of these is defined in the file that defines what it registers.
void add_oful(Registry& registry);
void add_sliding_window(Registry& registry);
void add_gloc(Registry& registry);
void add_exploring_learners(Registry& registry);
void add_phased_elimination(Registry& registry);
void add_fixed_item(Registry& registry);
void add_ucb1(Registry& registry);
void add_exp3(Registry& registry);
void add_active_search(Registry& registry);
void add_feature_feedback(Registry& registry);
void add_random_search(Registry& registry);
void add_nearest(Registry& registry);
void add_scout(Registry& registry);
void add_ridge_monitors(Registry& registry);
void add_search_theorems(Registry& registry);
void add_anda(Registry& registry);
void add_anda_sequential(Registry& registry);
void add_passive_learners(Registry& registry);
void add_uncertainty(Registry& registry);
void add_k_centre(Registry& registry);
void add_surveyor(Registry& registry);
void add_adaptation_theorems(Registry& registry);
void add_online_greedy(Registry& registry);
void add_triage(Registry& registry);
void add_random_ordering(Registry& registry);
void add_fixed_ordering(Registry& registry);
void add_cover_theorems(Registry& registry);

/// Registers the built-in learners, the monitors that watch them, and their theorems.
inline void add_builtin_learners(Registry& registry) {
  add_oful(registry);
  add_sliding_window(registry);
  add_gloc(registry);
  add_exploring_learners(registry);
  add_phased_elimination(registry);
  add_fixed_item(registry);
  add_ucb1(registry);
  add_exp3(registry);
  add_active_search(registry);
  add_feature_feedback(registry);
  add_random_search(registry);
  add_nearest(registry);
  add_scout(registry);
  add_ridge_monitors(registry);
  add_search_theorems(registry);
  add_anda(registry);
  add_anda_sequential(registry);
  add_passive_learners(registry);
  add_uncertainty(registry);
  add_k_centre(registry);
  add_surveyor(registry);
  add_adaptation_theorems(registry);
  add_online_greedy(registry);
  add_triage(registry);
  add_random_ordering(registry);
  add_fixed_ordering(registry);
  add_cover_theorems(registry);
}

}  // namespace askbench
