#pragma once

#include "scenarios/judge/trial_pictures.hpp"

namespace askbench {

/// Whether these results are of the protocol whose worlds the map can draw.
bool has_map(const Results& results);

/// A trial's source, its target, and the target points that were queried.
Figure map_picture(const ScenarioSource& source, const Results& results, const Cell& cell);

}  // namespace askbench
