#include "scenarios/parse/document.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <utility>

#include "scenarios/parse/settings.hpp"
#include "scenarios/parse/toml_text.hpp"
#include "sim/error.hpp"
#include "sim/inputs.hpp"
#include "sim/settings/parameters.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::size_t largest_scenario = std::size_t{64} << 20U;
/// Each value keeps its whole key for messages, so a long key costs memory many times over.
constexpr std::size_t longest_key = 1000;

[[noreturn]] void refuse_extent(Origin place) {
  place.key = printable(place.key);
  Value()
      .from(std::move(place))
      .refuse(fmt::format(
          "settings may be nested at most {} deep, under a key of at most {} characters",
          deepest_nesting, longest_key));
}

std::string joined(const std::string& parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

/// A learner's name, which defaults to its type; empty if it has neither.
std::string learner_name(const Value& learner) {
  if (!learner.is<Value::Table>()) return "";
  const Value* name = learner.find("name");
  if (name == nullptr) name = learner.find("type");
  return name != nullptr && name->is<std::string>() ? name->text() : "";
}

Value convert(const toml::node& node, const Origin& origin, std::size_t depth = 0);

Value convert_table(const toml::table& table, const Origin& origin, std::size_t depth) {
  std::vector<std::pair<const toml::key*, const toml::node*>> entries;
  for (const auto& [key, node] : table) entries.emplace_back(&key, &node);
  std::ranges::sort(entries, std::less{}, [](const auto& entry) {
    return std::pair(entry.first->source().begin.line, entry.first->source().begin.column);
  });
  Value::Table converted;
  for (const auto& [key, node] : entries) {
    converted.emplace_back(
        key->str(),
        convert(*node, {origin.document, origin.line, joined(origin.key, *key)}, depth + 1));
  }
  return converted;
}

Value convert_array(const toml::array& array, const Origin& origin, std::size_t depth) {
  Value::List list;
  for (const toml::node& element : array) {
    Origin place = origin;
    if (origin.key == "learner") {  // Its keys are spelt as `--set` spells them.
      const toml::node_view learner(element);
      const std::string name = learner["name"].value_or(learner["type"].value_or(std::string()));
      if (!name.empty()) place.key = joined(origin.key, name);
    }
    list.push_back(convert(element, place, depth + 1));
  }
  return list;
}

Value convert(const toml::node& node, const Origin& origin, std::size_t depth) {
  Origin place = origin;
  if (origin.line > 0) place.line = node.source().begin.line;
  if (depth > deepest_nesting || place.key.size() > longest_key) refuse_extent(place);
  Value value;
  if (node.is_table()) value = convert_table(*node.as_table(), place, depth);
  if (node.is_array()) value = convert_array(*node.as_array(), place, depth);
  if (node.is_string()) value = node.as_string()->get();
  if (node.is_integer()) value = node.as_integer()->get();
  if (node.is_floating_point()) value = node.as_floating_point()->get();
  if (node.is_boolean()) value = node.as_boolean()->get();
  value.from(std::move(place));
  if (!value.given()) value.refuse("found a date or time; put it in quotes if it is text");
  return value;
}

/// An unquoted dotted key makes nested tables. In a sweep it means the same as the quoted one.
void flatten(const Value& table, const std::string& prefix, Value::Table& flat) {
  for (const auto& [key, entry] : table.table()) {
    if (entry.is<Value::Table>() && entry.find("from") == nullptr && entry.find("to") == nullptr) {
      flatten(entry, joined(prefix, key), flat);
    } else {
      flat.emplace_back(joined(prefix, key), entry);
    }
  }
}

/// The learner with which `rest` starts, whose name is then taken off it. Names may hold dots.
Value& learner_at(Value& scenario, std::string_view& rest, const Value& blamed) {
  Value* found = nullptr;
  std::vector<std::string> names;
  if (Value& learners = scenario.entry("learner"); learners.is<Value::List>()) {
    for (Value& learner : learners.list()) {
      const std::string& name = names.emplace_back(learner_name(learner));
      const bool longer = found == nullptr || name.size() > learner_name(*found).size();
      if (longer && rest.starts_with(name + ".")) found = &learner;
    }
  }
  if (found == nullptr) {
    if (rest.find('.') == std::string_view::npos) blamed.refuse("expected learner.NAME.PARAMETER");
    refuse_unknown(blamed, "learner", rest.substr(0, rest.rfind('.')), names);
  }
  rest.remove_prefix(learner_name(*found).size() + 1);
  return *found;
}

/// A table's entry by its key, or a list's by its place.
Value& child(Value& parent, std::string_view key, const Value& blamed) {
  if (parent.is<Value::Table>()) return parent.entry(key);
  std::size_t place = 0;
  if (!parent.is<Value::List>() || std::from_chars(key.begin(), key.end(), place).ptr != key.end())
    blamed.refuse(fmt::format("{} is not a table", parent.origin().key));
  if (place >= parent.list().size())
    blamed.refuse(fmt::format("{} has {} entries, counted from 0", parent.origin().key,
                              parent.list().size()));
  return parent.list()[place];
}

/// Whether a key is declared to take nothing but text, as a name does.
bool takes_only_text(std::string_view key) {
  const bool of_learner = key.starts_with("learner.");
  if (of_learner) key.remove_prefix(key.rfind('.') + 1);
  std::vector<Parameter> declared = of_learner ? learner_parameters() : scenario_parameters();
  for (;; key.remove_prefix(key.find('.') + 1)) {
    const std::string_view name = key.substr(0, key.find('.'));
    const auto found = std::ranges::find(declared, name, &Parameter::name);
    if (name == key) return found != declared.end() && found->type.allowed == types::text().allowed;
    // A part that is not declared is a place in a list, whose entries have the list's fields.
    if (found == declared.end()) continue;
    if (!found->type.fields) return false;
    declared = std::vector(*found->type.fields);
  }
}

/// What the VALUE of a `KEY=VALUE` stands for.
Value setting_value(const std::string& text, const Origin& origin) {
  if (line_of_deep_key(text)) refuse_extent(origin);
  for (const std::string& spelling : {text, with_full_numbers(text)}) {
    try {
      const toml::table parsed = toml::parse("value = " + spelling);
      const toml::node& node = *parsed.get("value");
      const bool bare_word = node.is_value() && !node.is_string();
      const bool date = bare_word && !node.is_number() && !node.is_boolean();
      if (parsed.size() > 1 || date || (bare_word && takes_only_text(origin.key))) break;
      return convert(node, origin);
    } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): it may be plain text.
    }
  }
  return Value(text).from(origin);
}

}  // namespace

Value parse_toml(std::string_view text, const Document& document) {
  try {
    const auto shared = std::make_shared<const Document>(document);
    if (const auto line = line_of_deep_key(text))
      refuse_extent({shared, static_cast<std::uint32_t>(*line), ""});
    Value scenario = convert(toml::parse(text), {shared, 1, ""});
    if (const Value* sweep = scenario.find("sweep");
        sweep != nullptr && sweep->is<Value::Table>()) {
      Value::Table flat;
      flatten(*sweep, "", flat);
      scenario.entry("sweep").table() = std::move(flat);
    }
    return std::move(scenario.from({shared, 0, ""}));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: not valid TOML at column {}: {}", document.name,
                                 error.source().begin.line, error.source().begin.column,
                                 error.description()));
  }
}

Value read_toml(const std::filesystem::path& path) {
  const Bytes bytes = map_file(path);
  if (bytes.view.size() > largest_scenario) {
    throw InputError(
        fmt::format("{}: a scenario may have at most {} bytes", path.string(), largest_scenario));
  }
  return parse_toml(bytes.view, {path.string(), path.parent_path()});
}

Value& entry_at(Value& scenario, std::string_view key, const Value& blamed) {
  if (std::cmp_greater_equal(std::ranges::count(key, '.'), deepest_nesting) ||
      key.size() > longest_key)
    refuse_extent(blamed.origin());
  Value* at = &scenario;
  std::string_view rest = key;
  if (constexpr std::string_view prefix = "learner."; rest.starts_with(prefix)) {
    rest.remove_prefix(prefix.size());
    at = &learner_at(scenario, rest, blamed);
  }
  while (true) {
    if (!at->given()) *at = Value(Value::Table{}).from(blamed.origin());
    // The keys of a sweep hold dots themselves.
    const std::size_t dot =
        key.starts_with("sweep.") && at != &scenario ? std::string_view::npos : rest.find('.');
    at = &child(*at, rest.substr(0, dot), blamed);
    if (dot == std::string_view::npos) return *at;
    rest.remove_prefix(dot + 1);
  }
}

void apply_setting(Value& scenario, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE", setting));
  }
  const std::string key = boost::trim_copy(std::string(setting.substr(0, equals)));
  const Origin origin{
      std::make_shared<const Document>(Document{"--set", scenario.origin().document->directory}), 0,
      key};
  const Value value =
      setting_value(boost::trim_copy(std::string(setting.substr(equals + 1))), origin);
  entry_at(scenario, key, value) = value;
  if (const Value* sweep = scenario.find("sweep"); sweep != nullptr && sweep->is<Value::Table>()) {
    std::erase_if(scenario.entry("sweep").table(),
                  [&](const auto& swept) { return swept.first == key; });
    if (const Value* linked = sweep->find("linked");
        linked != nullptr && linked->is<Value::List>()) {
      for (Value& keys : scenario.entry("sweep").entry("linked").list()) {
        if (keys.is<Value::List>())
          std::erase_if(keys.list(), [&](const Value& each) { return to_label(each) == key; });
      }
    }
  }
}

}  // namespace askbench
