#pragma once

#include <cstdint>
#include <unordered_map>

#include "oracles/data/formats/format.hpp"

namespace askbench {

/// For each row of the oracle's file that has answers, the class of `items` that they are under.
///
/// Items are matched to the names in the crowd's `items` table, or else to a column of ids in the
/// oracle's data table, or else they are row numbers. `oracle` holds the oracle's parameters.
std::unordered_map<std::uint32_t, std::uint32_t> match_items(KeyColumn& items,
                                                             const Parameters& crowd,
                                                             const Parameters& oracle,
                                                             const Inputs& inputs);

}  // namespace askbench
