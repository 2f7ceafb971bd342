#include <fmt/core.h>

#include "oracles/builtin.hpp"
#include "sim/protocols/cover/optimal_order.hpp"

namespace askbench {
namespace {

constexpr std::size_t most_items = 24;

void check_size(const Parameters& parameters, const Outline& outline) {
  if (outline.items > most_items) {
    parameters["type"].refuse(fmt::format(
        "offline-optimal takes at most {} items, and there are {}", most_items, outline.items));
  }
}

}  // namespace

void add_offline_optimal(Registry& registry) {
  registry.add_reference<Cover>(
      {.name = "offline-optimal",
       .summary = fmt::format(
           "The best ordering in hindsight, by dynamic programming over sets of up to {} items.",
           most_items),
       .check = check_size},
      optimal_order);
}

}  // namespace askbench
