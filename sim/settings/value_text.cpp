#include "sim/settings/value_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace askbench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Value& value) {
  if (value.is<bool>()) return value.flag();
  if (value.is<std::int64_t>()) return value.integer();
  if (value.is<double>()) return value.real();
  if (value.is<std::string>()) return value.text();
  if (value.is<Value::Path>()) return value.path().string();
  Json json;
  if (value.is<Value::List>()) {
    json = Json::array();
    for (const Value& element : value.list()) json.push_back(json_of(element));
  } else if (value.is<Value::Table>()) {
    json = Json::object();
    for (const auto& [key, entry] : value.table()) json[key] = json_of(entry);
  }
  return json;
}

std::string assignment(const std::string& key, const Value& value) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  });
  return fmt::format("{} = {}", bare ? key : to_json(key), to_toml(value));
}

std::vector<std::string> assignments(const Value& table) {
  std::vector<std::string> lines;
  for (const auto& [key, entry] : table.table()) {
    if (entry.given()) lines.push_back(assignment(key, entry));
  }
  return lines;
}

std::string section(std::string_view header, const Value& table) {
  const auto lines = assignments(table);
  return lines.empty() ? "" : fmt::format("\n{}\n{}\n", header, fmt::join(lines, "\n"));
}

}  // namespace

std::optional<double> number_in(const Value& value) {
  if (value.is<std::int64_t>()) return static_cast<double>(value.integer());
  if (value.is<double>()) return value.real() + 0.0;  // Adding zero turns -0 into 0.
  return std::nullopt;
}

std::string to_toml(const Value& value) {
  if (value.is<double>()) {
    const std::string digits = fmt::format("{}", value.real());
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  if (value.is<Value::List>()) {
    std::vector<std::string> elements;
    std::ranges::transform(value.list(), std::back_inserter(elements), to_toml);
    return fmt::format("[{}]", fmt::join(elements, ", "));
  }
  if (value.is<Value::Table>()) return fmt::format("{{ {} }}", fmt::join(assignments(value), ", "));
  return to_json(value);  // Flags, whole numbers and strings are spelt alike in both.
}

std::string to_toml_document(const Value& table) {
  std::string head;
  std::string sections;
  for (const auto& [key, entry] : table.table()) {
    if (entry.is<Value::Table>()) {
      sections += section(fmt::format("[{}]", key), entry);
    } else if (entry.is<Value::List>() && !entry.list().empty() &&
               entry.list().front().is<Value::Table>()) {
      for (const Value& each : entry.list()) sections += section(fmt::format("[[{}]]", key), each);
    } else if (entry.given()) {
      head += assignment(key, entry) + "\n";
    }
  }
  return head + sections;
}

std::string to_json(const Value& value, bool indented) {
  return json_of(value).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

std::string to_label(const Value& value) {
  return value.is<std::string>() ? value.text() : to_toml(value);
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t end = std::min(text.size(), longest);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;  // Within a character.
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return end < text.size() ? shown + "..." : shown;
}

std::string listed(std::span<const std::string> names, std::size_t most) {
  std::vector<std::string> shown;
  std::ranges::transform(names.first(std::min(names.size(), most)), std::back_inserter(shown),
                         printable);
  if (names.size() > most) shown.push_back(fmt::format("and {} more", names.size() - most));
  return fmt::to_string(fmt::join(shown, ", "));
}

}  // namespace askbench
