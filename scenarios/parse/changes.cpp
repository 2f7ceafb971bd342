#include "scenarios/parse/changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/settings/value_text.hpp"

namespace askbench {

std::vector<Parameter> change_parameters() {
  std::vector<Parameter> parameters = Schedule::parameters();
  parameters.insert(parameters.begin() + 1,
                    {"at", types::real_from(0), types::unset(),
                     "instead, it holds from this time; `over` and `every` are then times too"});
  return parameters;
}

Parameters resolve_change(const Value& written, const Component& oracle) {
  std::vector<Parameter> declared = change_parameters();
  std::vector<std::string> changeable;
  for (const Parameter& parameter : overrides(oracle.descriptor.parameters)) {
    if (parameter.timing != Timing::changeable) continue;
    declared.push_back(parameter);
    changeable.push_back(parameter.name);
  }
  const std::string allowed = changeable.empty() ? "none" : listed(changeable);
  for (const Parameter& parameter : oracle.descriptor.parameters) {
    if (const Value* value = written.find(parameter.name);
        value != nullptr && parameter.timing != Timing::changeable)
      value->refuse(fmt::format(
          "it cannot change during a trial, as learners are shown the set-up once; allowed: {}",
          allowed));
  }
  Parameters change = resolve(written, declared);
  if (std::ranges::none_of(changeable, [&](const std::string& key) { return change[key].given(); }))
    written.refuse(fmt::format("it changes none of the oracle's parameters; allowed: {}", allowed));
  return change;
}

std::vector<Change> changes_of(const Parameters& scenario, const Component& oracle) {
  Parameters current = scenario["oracle"];
  for (const Parameter& parameter : oracle.descriptor.parameters) {
    if (parameter.timing == Timing::opening) current.entry(parameter.name) = Value{};
    if (parameter.timing == Timing::precluding && current[parameter.name].given() &&
        !scenario["change"].list().empty())
      current[parameter.name].refuse(
          "it does not go with [[change]], as each phase would have another set-up");
  }
  std::vector<Change> changes;
  for (const Parameters& change : scenario["change"].list()) {
    const Schedule schedule = Schedule::from(change);
    if (schedule.by_time && !scenario["labelers"].given())
      change["at"].refuse("without [labelers] no time passes; use `after`, a round");
    if (!changes.empty()) {
      const Schedule& last = changes.back().schedule;
      if (last.by_time != schedule.by_time || last.start > schedule.start)
        change.refuse("changes must be listed in order, and all by `after` or all by `at`");
    }
    current = overridden(current, change);
    changes.push_back({schedule, current});
  }
  return changes;
}

}  // namespace askbench
