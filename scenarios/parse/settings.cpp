#include "scenarios/parse/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "oracles/labelers/labeler_settings.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/parse/changes.hpp"
#include "scenarios/parse/plugins.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/engine/world.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using namespace types;

constexpr std::size_t most_changes = 100;

Parameter type_parameter() {
  return {"type", text(), required, "its name, as `askbench list` has it"};
}

const Component& component_of(const Value& table, Role role, std::string_view family,
                              const Registry& registry) {
  Value only_type = Value(Value::Table{}).from(table.origin());
  if (const Value* type = table.find("type")) only_type.entry("type") = *type;
  return registry.find(role, family, resolve(only_type, std::vector{type_parameter()})["type"]);
}

Parameters resolve_component(const Value& table, std::vector<Parameter> declared,
                             const Component& component) {
  std::ranges::copy(component.descriptor.parameters, std::back_inserter(declared));
  return resolve(table, declared);
}

void check_monitors(const Value& monitors, const Component& learner, const Registry& registry) {
  std::set<std::string> seen;
  for (const Value& monitor : monitors.list()) {
    const std::string lack = registry.find(Role::monitor, learner.family, monitor)
                                 .descriptor.lacks_in(learner.descriptor);
    if (!seen.insert(monitor.text()).second) monitor.expected("each monitor once");
    if (!lack.empty())
      monitor.refuse(fmt::format("it reads {}, which \"{}\" lacks", lack, learner.descriptor.name));
  }
}

Parameters resolve_learner(const Value& table, const Component& oracle, const Registry& registry) {
  const Component& component = component_of(table, Role::learner, oracle.family, registry);
  Parameters learner = resolve_component(table, learner_parameters(), component);
  if (!learner["name"].given()) learner.entry("name") = Value(learner["type"]);
  check_monitors(learner["monitors"], component, registry);
  return learner;
}

void check_matches(const Value& learners) {
  std::vector<std::string> unmatched;
  for (const Value& learner : learners.list()) {
    if (!learner["match"].given()) unmatched.push_back(learner["name"].text());
  }
  for (const Value& learner : learners.list()) {
    if (const Value& match = learner["match"];
        match.given() && std::ranges::count(unmatched, match.text()) == 0)
      refuse_unknown(match, "learner with a budget of its own", match.text(), unmatched);
  }
}

void resolve_reference(Value& reference, const Family& family, const Registry& registry) {
  if (family.reference.empty()) {
    if (reference.given()) reference.refuse(fmt::format("the {} family takes none", family.name));
    return;
  }
  if (!reference.given()) reference = Value(std::string(family.reference)).from(reference.origin());
  std::vector<std::string> known;
  for (const Component& each : registry.components()) {
    if (each.family == family.name && each.descriptor.has(Capability::clairvoyant)) {
      known.push_back(each.descriptor.name);
    }
  }
  if (std::ranges::count(known, reference.text()) == 0) {
    refuse_unknown(reference, "hindsight reference", reference.text(), known);
  }
}

}  // namespace

std::vector<Parameter> scenario_parameters() {
  Type learners = list_of(open_table());
  learners.allowed = "one or more [[learner]] tables";
  Type checks = list_of(open_table());
  checks.allowed = "[[check]] tables";
  checks.fields = std::make_shared<std::vector<Parameter>>(check_parameters());
  Type changes = list_of(open_table());
  changes.allowed = "[[change]] tables";
  changes.fields = std::make_shared<std::vector<Parameter>>(change_parameters());
  return {
      {"name", text(), unset(), "the title of the results; by default the file's name"},
      {"seed", whole(0), 0, "with the trial's number, decides every random draw"},
      {"ties", one_of({"random", "lowest"}), "random",
       "which of equally good rows wins: the first in an order drawn for the trial, or the lowest "
       "id"},
      {"trials", whole(1, 100'000'000), 1, "independent repetitions"},
      {"horizon", whole(1, 1'000'000'000'000), unset(),
       "the most queries in a trial, or points of a stream; in adaptation, by default the whole "
       "target"},
      {"record", whole(1, 10'000'000), 50, "how many evenly spaced steps are recorded"},
      {"metrics", list_of(text()), unset(), "record only these; a final * stands for any ending"},
      {"store", list_of(text()), Value::List{},
       "also keep each trial's `queried` rows, or its final `predictions`"},
      {"reference", text(), unset(), "in cover, the hindsight reference for regret"},
      plugins_parameter(),
      {"oracle", open_table(), required, "its `type` and parameters"},
      {"learner", learners, required, "each with its `type` and parameters"},
      {"labelers", table_of(LabelerSettings::parameters()), unset(), "who answers the queries"},
      {"change", changes, Value::List{},
       "each says when, and gives new values to the oracle's changeable parameters"},
      {"budget",
       table_of({{"queries", whole(0), unset(), "no more are issued"},
                 {"cost", real_from(0), unset(), "no query is issued that would cost more in all"},
                 {"time", real_from(0), unset(), "the trial stops then; later answers are lost"}}),
       Value::Table{}, "limits besides the horizon"},
      {"check", checks, Value::List{}, "a claim for `askbench check` to judge"},
      {"checking", table_of(checking_parameters()), Value::Table{}, "how the claims are judged"},
      {"tuning", table_of(tuning_parameters()), unset(),
       "how the learners that have `tune` are tuned"},
      {"sweep", open_table(), Value::Table{},
       "a list or range of values for each key; every combination is run"}};
}

std::vector<Parameter> learner_parameters() {
  return {
      type_parameter(),
      {"name", text(), unset(), "its name in the results; by default its type"},
      {"monitors", list_of(text()), Value::List{}, "monitors that watch it"},
      {"match", text(), unset(),
       "in each trial, its budget is the number of queries that this other learner issues"},
      {"tune", open_table(), unset(), "a list or range of candidates for each parameter to tune"}};
}

Parameters resolve_scenario(const Value& written, const Registry& registry) {
  static const std::vector<Parameter> declared = scenario_parameters();
  Parameters scenario = resolve(written, declared);
  const Component& oracle = component_of(scenario["oracle"], Role::oracle, "", registry);
  scenario.entry("oracle") = resolve_component(scenario["oracle"], {type_parameter()}, oracle);
  Value& learners = scenario.entry("learner");
  if (learners.list().empty()) learners.expected("one or more [[learner]] tables");
  std::set<std::string> names;
  for (Value& learner : learners.list()) {
    learner = resolve_learner(learner, oracle, registry);
    if (const Value& name = learner["name"]; !names.insert(name.text()).second) {
      name.refuse(
          fmt::format("two learners are named \"{}\"; give each its own `name`", name.text()));
    }
  }
  check_matches(learners);
  Value& tuning = scenario.entry("tuning");
  if (std::ranges::none_of(learners.list(),
                           [](const Value& learner) { return learner["tune"].given(); })) {
    if (tuning.given()) tuning.refuse("no learner has values to `tune`");
  } else if (!tuning.given()) {
    tuning = resolve(Value(Value::Table{}).from(tuning.origin()), tuning_parameters());
  }
  resolve_checks(scenario, oracle.family, registry);
  Value& changes = scenario.entry("change");
  if (changes.list().size() > most_changes)
    changes.refuse(fmt::format("there may be {}; `every` makes one recur", most_changes));
  for (Value& change : changes.list()) change = resolve_change(change, oracle);
  for (const Value& detail : scenario["store"].list()) {
    const std::vector<std::string>& details = registry.family_of(oracle).details;
    if (std::ranges::count(details, detail.text()) == 0)
      detail.refuse(fmt::format("the {} family has no \"{}\"; allowed: {}", oracle.family,
                                detail.text(), details.empty() ? "nothing" : listed(details)));
  }
  resolve_reference(scenario.entry("reference"), registry.family_of(oracle), registry);
  if (!scenario["name"].given()) {
    scenario.entry("name") = Value::Path(written.origin().document->name).stem().string();
  }
  return scenario;
}

}  // namespace askbench
