#include "analysis/storage/stored_json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/error.hpp"

namespace askbench {
namespace {

/// Nothing that askbench stores is nested this deep, and the limit keeps the stack safe.
constexpr int deepest_json = 16;

Value value_of_json(const nlohmann::json& json, int depth) {
  if (depth > deepest_json) throw InputError("these results are damaged: their JSON is too deep");
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List list;
    for (const auto& element : json) list.push_back(value_of_json(element, depth + 1));
    return list;
  }
  if (!json.is_object()) return {};
  Value::Table table;
  for (const auto& entry : json.items())
    table.emplace_back(entry.key(), value_of_json(entry.value(), depth + 1));
  return table;
}

}  // namespace

Value stored_json(const Results& results, const std::string& name) {
  const std::string text = results.about(name);
  if (text.empty()) return Value::Table{};
  const auto json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object())
    throw InputError(fmt::format("these results are damaged: `{}` is not a JSON object", name));
  return value_of_json(json, 0);
}

}  // namespace askbench
