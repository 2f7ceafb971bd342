#pragma once

#include <vector>

#include "sim/engine/schedule.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// The keys of a `[[change]]` that say when it holds.
std::vector<Parameter> change_parameters();

/// Checks one `[[change]]`, whose other keys must be the oracle's changeable parameters.
Parameters resolve_change(const Value& written, const Component& oracle);

/// The oracle's parameters after each change of a resolved scenario. Each adds to those before it.
std::vector<Change> changes_of(const Parameters& scenario, const Component& oracle);

}  // namespace askbench
