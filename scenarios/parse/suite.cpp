#include "scenarios/parse/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/build_info.hpp"
#include "scenarios/parse/document.hpp"
#include "sim/error.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {
namespace {

Value written_suite(const std::string& name) {
  std::vector<std::string> known;
  for (const auto& [each, text] : suites()) {
    if (each == name) return parse_toml(text, {fmt::format("the suite {}", name), {}});
    known.emplace_back(each);
  }
  if (!std::filesystem::path(name).has_extension()) refuse_unknown({}, "suite", name, known);
  return read_toml(name);
}

/// Removes an entry from a table, and returns it if it was there.
Value taken(Value& table, std::string_view key, const Type& type) {
  const Value* found = table.find(key);
  if (found == nullptr) return {};
  if (!type.read(*found)) found->expected(type.allowed);
  Value entry = *found;
  std::erase_if(table.table(), [&](const auto& each) { return each.first == key; });
  return entry;
}

void append(Value& scenario, std::string_view key, const Value& element) {
  Value& list = scenario.entry(key);
  if (!list.given()) list = Value::List{};
  if (!list.is<Value::List>()) list.expected("a list");
  list.list().push_back(element);
}

/// Why a file that these settings name is not at hand; empty if all are.
std::string lacking_in(const Value& settings) {
  if (!settings.is<Value::Table>()) return "";
  for (const auto& [key, value] : settings.table()) {
    if (std::string lacking = lacking_in(value); !lacking.empty()) return lacking;
    if (key != "path" || !value.is<std::string>()) continue;
    const bool unset =
        value.text().starts_with("$ASKBENCH_DATA/") && std::getenv("ASKBENCH_DATA") == nullptr;
    const auto path = unset ? std::nullopt : types::path().read(value);
    if (!path || !std::filesystem::exists(path->path())) return "there is no " + value.text();
  }
  return "";
}

}  // namespace

std::vector<Task> read_suite(const std::string& name, const Entry& entry) {
  Value shared = written_suite(name);
  const Value written_tasks = taken(shared, "task", types::list_of(types::open_table()));
  const Value entrant = taken(shared, "entrant", types::open_table());
  if (!written_tasks.given() || written_tasks.list().empty())
    shared.refuse("a suite needs at least one [[task]]");
  std::vector<Task> tasks;
  for (const Value& written : written_tasks.list()) {
    const Value* title = written.find("name");
    if (title == nullptr) written.refuse("a task needs a `name`");
    if (!types::text().read(*title) || title->text().find('/') != std::string::npos ||
        std::ranges::count(tasks, title->text(), &Task::name) > 0)
      title->expected("a name that no other task has, without a slash");
    Value scenario = shared;
    for (const auto& [key, value] : written.table()) scenario.entry(key) = value;
    for (const std::string& plugin : entry.plugins) append(scenario, "plugins", plugin);
    for (const std::string& type : entry.learners) {
      Value learner = entrant.given() ? entrant : Value::Table{};
      learner.entry("type") = type;
      append(scenario, "learner", learner);
    }
    for (const std::string& setting : entry.settings) apply_setting(scenario, setting);
    if (const Value* sweep = scenario.find("sweep"))
      sweep->refuse("a task cannot be swept; write a task for each point");
    const Value* oracle = scenario.find("oracle");
    tasks.push_back({title->text(), scenario, oracle != nullptr ? lacking_in(*oracle) : ""});
  }
  return tasks;
}

}  // namespace askbench
