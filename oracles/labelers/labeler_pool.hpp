#pragma once

#include <memory>

#include "oracles/labelers/labeler_settings.hpp"

namespace askbench {

/// The settings at work in one trial. A query becomes a task for each vote. Tasks queue in order,
/// and go to a random labeler among those who are free, on shift, and least asked about that query.
std::unique_ptr<Labelers> labeler_pool(const LabelerSettings& settings, double cost_budget,
                                       Clock& clock, const Streams& streams);

}  // namespace askbench
