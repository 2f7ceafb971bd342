#pragma once

#include "sim/protocols/cover/objective.hpp"

namespace askbench {

/// The same objective, with item (v + places) mod `items` doing what item v did.
std::shared_ptr<const Objective> rotated(std::shared_ptr<const Objective> objective,
                                         std::size_t items, std::size_t places);

}  // namespace askbench
