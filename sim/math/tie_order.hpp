#pragma once

#include <vector>

#include "sim/item.hpp"
#include "sim/ties.hpp"

namespace askbench {

/// The same items, sorted so that each wins a tie against all that follow it.
std::vector<Item> in_tie_order(std::vector<Item> items, TieOrder ties);

}  // namespace askbench
