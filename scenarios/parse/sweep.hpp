#pragma once

#include <functional>

#include "sim/settings/value.hpp"

namespace askbench {

inline constexpr std::size_t most_sweep_points = 100'000;

/// The values of a list, or of a range such as { from = 1, to = 100, count = 3, scale = "log" }.
Value::List listed_values(const Value& listing);

/// Calls `visit` with the scenario as it stands at each point of its `[sweep]`, the last key
/// varying fastest. Keys that `linked` lists together move in step. Without a sweep there is one
/// point.
void for_each_point(const Value& scenario, const std::function<void(const Value&)>& visit);

}  // namespace askbench
