#pragma once

#include "sim/registry.hpp"

namespace askbench {

// Each of these is defined in the file that defines what it registers.
void add_linear(Registry& registry);
void add_contextual(Registry& registry);
void add_dataset_search(Registry& registry);
void add_synthetic_shifts(Registry& registry);
void add_dataset_shift(Registry& registry);
void add_biased_shift(Registry& registry);
void add_ad_placement(Registry& registry);
void add_diagnosis(Registry& registry);
void add_search_ranking(Registry& registry);
void add_facility_location(Registry& registry);
void add_set_cover(Registry& registry);
void add_offline_optimal(Registry& registry);
void add_offline_greedy(Registry& registry);

/// Registers the built-in oracles and the hindsight references.
inline void add_builtin_oracles(Registry& registry) {
  add_linear(registry);
  add_contextual(registry);
  add_dataset_search(registry);
  add_synthetic_shifts(registry);
  add_dataset_shift(registry);
  add_biased_shift(registry);
  add_ad_placement(registry);
  add_diagnosis(registry);
  add_search_ranking(registry);
  add_facility_location(registry);
  add_set_cover(registry);
  add_offline_greedy(registry);
  add_offline_optimal(registry);
}

}  // namespace askbench
