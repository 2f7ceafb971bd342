#include "scenarios/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/document.hpp"

namespace askbench {
namespace {

/// All points share their learners, metrics and trials, so the keys that decide those stay fixed.
bool sweepable(std::string_view key) {
  if (key.starts_with("learner.")) {
    return !key.ends_with(".type") && !key.ends_with(".name") && !key.ends_with(".monitors");
  }
  return key == "horizon" || key.starts_with("labelers.") || key.starts_with("budget.") ||
         key.starts_with("change.") || (key.starts_with("oracle.") && key != "oracle.type");
}

std::size_t count_points(const Value& sweep) {
  std::size_t points = 1;
  for (const auto& entry : sweep.table()) {
    const auto& [key, values] = entry;
    if (!sweepable(key)) {
      values.refuse(
          "cannot be swept; allowed: horizon, and the parameters under oracle., "
          "learner.NAME., labelers., change.N. and budget.");
    }
    if (std::ranges::count(sweep.table(), entry.first, &Value::Table::value_type::first) > 1) {
      values.refuse("swept twice");
    }
    if (!values.is<Value::List>() || values.list().empty()) values.expected("a list of values");
    points *= values.list().size();
    if (points > most_sweep_points) {
      values.refuse(fmt::format("the sweep has more than {} points", most_sweep_points));
    }
  }
  return points;
}

}  // namespace

void for_each_point(const Value& scenario, const std::function<void(const Value&)>& visit) {
  const Value* sweep = scenario.find("sweep");
  if (sweep == nullptr || !sweep->is<Value::Table>()) {
    visit(scenario);
    return;
  }
  const std::size_t points = count_points(*sweep);
  Value point = scenario;
  point.entry("sweep").table().clear();
  for (std::size_t index = 0; index < points; ++index) {
    std::size_t stride = points;
    for (const auto& [key, values] : sweep->table()) {
      stride /= values.list().size();
      entry_at(point, key, values) = values.list()[index / stride % values.list().size()];
    }
    visit(point);
  }
}

}  // namespace askbench
