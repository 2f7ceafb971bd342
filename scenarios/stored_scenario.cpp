#include "scenarios/stored_scenario.hpp"

#include <fmt/core.h>

#include "analysis/storage/results_file.hpp"
#include "analysis/storage/stored_json.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/tuning.hpp"
#include "scenarios/stored_inputs.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// A stored scenario has every default filled in, so one that lacks a key is older than the key,
/// and is given the value that stands for what was done then.
void keep_released_behaviour(Value& scenario) {
  const auto fill_in = [](Value& table, const char* key, Value released) {
    if (table.find(key) == nullptr) table.entry(key) = released.from(table.origin());
  };
  fill_in(scenario, "ties", "lowest");
  Value& oracle = scenario.entry("oracle");
  const auto has = [&](const char* key, std::string_view wanted) {
    const Value* value = oracle.is<Value::Table>() ? oracle.find(key) : nullptr;
    return value != nullptr && to_label(*value) == wanted;
  };
  if (has("type", "contextual")) fill_in(oracle, "intercept", false);
  if (has("type", "dataset-shift") && has("stream", "true") && oracle.find("test") != nullptr)
    fill_in(oracle, "keep_order", true);
}

}  // namespace

Value stored_settings(const Results& results, const std::filesystem::path& path) {
  Value scenario =
      parse_toml(results.about("scenario"),
                 {path.empty() ? "the stored scenario" : path.string(), path.parent_path(), true});
  keep_released_behaviour(scenario);
  return scenario;
}

bool is_check_setting(const std::string& setting) {
  const std::string head = setting.substr(0, setting.find_first_of(".="));
  return head == "check" || head == "checking";
}

void refuse_other_settings(const Results& results, std::span<const std::string> settings) {
  for (const std::string& setting : settings) {
    const std::string key = setting.substr(0, setting.find('='));
    if (key == "plugins" || key.starts_with("plugins.")) continue;
    Value scenario = stored_settings(results);
    const Value& stored = entry_at(scenario, key, {});
    if (!stored.is<std::string>() ||
        stored_json(results, "data_hashes").find(stored.text()) == nullptr) {
      throw InputError(fmt::format(
          "--set {}: stored results are taken as they are; only the paths of their data can be "
          "set, and for `check` their checks",
          printable(key)));
    }
  }
}

Scenario load_scenario(const std::filesystem::path& path, std::span<const std::string> settings,
                       const Registry& registry, std::shared_ptr<const Inputs> inputs) {
  std::optional<Results> stored;
  if (looks_like_results(path)) stored = read_results(path);
  Value written = stored ? stored_settings(*stored, path) : read_toml(path);
  const Value original = stored ? written : Value{};
  for (const std::string& setting : settings) apply_setting(written, setting);
  if (stored) {
    vet_plugins(written, original, *stored);
    locate_data(written, original, *stored, *inputs);
  }
  return prepare_scenario(written, registry, std::move(inputs));
}

ScenarioSource stored_scenario(const std::filesystem::path& path, std::vector<std::string> settings,
                               const Registry& registry) {
  return [path, settings = std::move(settings), &registry,
          loaded = std::shared_ptr<Scenario>()]() mutable -> Scenario& {
    if (!loaded) loaded = std::make_shared<Scenario>(load_scenario(path, settings, registry));
    return *loaded;
  };
}

const Scenario& tuned_scenario(const ScenarioSource& source, const Results& results) {
  Scenario& scenario = source();
  if (results.learners != scenario.learners || results.points != scenario.points.size())
    scenario.whole.refuse("these are not the results of the scenario that the file holds");
  if (needs_tuning(scenario)) restore_tuning(scenario, results.tuned);
  return scenario;
}

}  // namespace askbench
