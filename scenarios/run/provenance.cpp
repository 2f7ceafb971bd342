#include "scenarios/run/provenance.hpp"

#include "scenarios/build_info.hpp"
#include "scenarios/judge/stored_checks.hpp"
#include "sim/math/kernels.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

void for_each_path(Value& value, const std::function<void(Value&)>& visit) {
  if (value.is<Value::Path>()) {
    visit(value);
  } else if (value.is<Value::List>()) {
    for (Value& element : value.list()) for_each_path(element, visit);
  } else if (value.is<Value::Table>()) {
    for (auto& [key, entry] : value.table()) for_each_path(entry, visit);
  }
}

Value unnamed(const Entrant& entrant) {
  Value learner = entrant.parameters;
  learner.entry("name") = Value{};
  std::string code = entrant.learner->code;
  for (const Component* monitor : entrant.monitors) code += monitor->code;
  learner.entry("code") = code + (entrant.reference == nullptr ? "" : entrant.reference->code);
  if (entrant.matched) learner.entry("match") = unnamed(*entrant.matched);
  return learner;
}

}  // namespace

std::string identity_of(const Scenario& scenario, const Point& point, const Entrant& entrant) {
  Value learner = unnamed(entrant);
  Value causes =
      Value::List{std::string(build_hash()),
                  std::string(vector_target()),
                  scenario.seed,
                  point.settings["ties"],
                  point.rules.horizon,
                  point.rules.steps.size(),
                  point.settings["oracle"],
                  point.settings["labelers"],
                  point.settings["budget"],
                  point.settings["reference"],
                  point.settings["change"],
                  scenario.registry->find(Role::oracle, "", point.settings["oracle"]["type"]).code,
                  std::move(learner)};
  for_each_path(causes, [&](Value& path) { path = scenario.inputs->fingerprint_of(path); });
  return fingerprint(to_json(causes));
}

Value data_hashes(const Scenario& scenario) {
  Value hashes = Value::Table{};
  for (const Point& point : scenario.points) {
    Value settings = point.settings;
    for_each_path(settings, [&](const Value& path) {
      hashes.entry(path.path().string()) = scenario.inputs->fingerprint_of(path);
    });
  }
  return hashes;
}

std::map<std::string, std::string> provenance_of(const Scenario& scenario) {
  std::map<std::string, std::string> provenance{{"name", scenario.name},
                                                {"family", std::string(scenario.family->name)},
                                                {"scenario", to_toml_document(scenario.whole)},
                                                {"data_hashes", to_json(data_hashes(scenario))},
                                                {"version", std::string(version())},
                                                {"build", std::string(build_hash())},
                                                {"kernels", std::string(vector_target())}};
  provenance["plugin_hashes"] = to_json(scenario.plugin_imports);
  provenance["may_stop"] = scenario.family->may_stop ? "true" : "false";
  if (!scenario.is_tuning) provenance["judging"] = judging_record(scenario);
  provenance["headline"] = scenario.headline().name;
  provenance["axis"] = scenario.family->axis(scenario.points.front().outline, scenario.series());
  for (const Point& point : scenario.points) {
    if (!point.outline.caveat.empty()) provenance["caveat"] = point.outline.caveat;
  }
  if (const Component* reference = scenario.points.front().entrants.front().reference) {
    provenance["reference"] = reference->descriptor.name;
    provenance["reference_level"] = scenario.family->reference_level;
    provenance["reference_regret"] = scenario.family->reference_regret;
  }
  return provenance;
}

}  // namespace askbench
