#include "sim/settings/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Reading = std::optional<Value>;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

Value checked(const Value& value, const Type& type) {
  Reading reading = value.given() ? type.read(value) : std::nullopt;
  if (!reading) value.expected(type.allowed);
  return std::move(reading->from(value.origin()));
}

Type real_where(std::string allowed, std::function<bool(double)> fits) {
  return {std::move(allowed), [fits = std::move(fits)](const Value& value) -> Reading {
            const auto number = number_in(value);
            if (!number || !std::isfinite(*number) || !fits(*number)) return std::nullopt;
            if (std::abs(*number) > types::largest_real) {
              value.expected(fmt::format("a number no larger than {}", types::largest_real));
            }
            return *number;
          }};
}

template <class T>
Reading only(const Value& value) {
  return value.is<T>() ? Reading(value) : std::nullopt;
}

std::filesystem::path expanded(const Value& value) {
  const std::string& text = value.text();
  if (!text.starts_with("~/") && !text.starts_with('$')) return text;
  const std::size_t end = std::min(text.find('/'), text.size());
  const std::string name = text[0] == '~' ? "HOME" : text.substr(1, end - 1);
  const char* folder = std::getenv(name.c_str());
  if (folder == nullptr) value.refuse(fmt::format("the environment variable {} is not set", name));
  return std::filesystem::absolute(folder + text.substr(end));
}

}  // namespace

Parameter Parameter::idle_if(std::function<bool(const Value&, const Outline&)> is_idle,
                             std::string reason) const {
  Parameter guarded = *this;
  guarded.idle = [earlier = idle, is_idle = std::move(is_idle), reason = std::move(reason)](
                     const Value& table, const Outline& outline) -> std::string {
    if (is_idle(table, outline)) return reason;
    return earlier ? earlier(table, outline) : "";
  };
  return guarded;
}

void refuse_unknown(const Value& where, std::string_view what, std::string_view name,
                    std::span<const std::string> known) {
  std::string problem = fmt::format("unknown {} {}", what, printable(to_json(std::string(name))));
  if (known.empty()) where.refuse(problem + "; none is allowed here");
  const auto distance = [&](const std::string& each) {
    return edit_distance(name.substr(0, 100), each);
  };
  const std::string& closest = *std::ranges::min_element(known, {}, distance);
  if (distance(closest) <= 1 + name.size() / 4) {
    problem += fmt::format(" (did you mean \"{}\"?)", printable(closest));
  }
  where.refuse(fmt::format("{}; allowed: {}", problem, listed(known)));
}

Parameters resolve(const Value& table, std::span<const Parameter> declared) {
  if (!table.is<Value::Table>()) table.expected("a table");
  for (const auto& [key, entry] : table.table()) {
    if (std::ranges::find(declared, key, &Parameter::name) != declared.end()) continue;
    std::vector<std::string> known;
    std::ranges::transform(declared, std::back_inserter(known), &Parameter::name);
    refuse_unknown(entry, "key", key, known);
  }
  Parameters resolved = Value::Table{};
  for (const Parameter& parameter : declared) {
    Value& entry = resolved.entry(parameter.name);
    if (const Value* written = table.find(parameter.name); written != nullptr && written->given()) {
      entry = checked(*written, parameter.type);
      continue;
    }
    Origin origin = table.origin();
    origin.key += (origin.key.empty() ? "" : ".") + parameter.name;
    entry = parameter.fallback.value_or(Value{});
    entry.from(std::move(origin));
    if (entry.given() || !parameter.fallback) entry = checked(entry, parameter.type);
  }
  return std::move(resolved.from(table.origin()));
}

std::vector<Parameter> overrides(std::vector<Parameter> declared) {
  for (Parameter& parameter : declared) parameter.fallback = types::unset();
  return declared;
}

Parameters overridden(Parameters table, const Parameters& changes) {
  for (auto& [key, entry] : table.table()) {
    if (const Value* change = changes.find(key); change != nullptr && change->given())
      entry = *change;
  }
  return table;
}

namespace types {

Type flag() { return {"true or false", only<bool>}; }

Type whole(std::int64_t least, std::int64_t most) {
  return {most == std::numeric_limits<std::int64_t>::max()
              ? fmt::format("a whole number from {}", least)
              : fmt::format("a whole number from {} to {}", least, most),
          [=](const Value& value) -> Reading {
            std::optional<std::int64_t> number;
            if (value.is<std::int64_t>()) number = value.integer();
            if (value.is<double>() && std::abs(value.real()) <= 0x1p53 &&
                value.real() == std::trunc(value.real())) {
              number = static_cast<std::int64_t>(value.real());  // As in `trials = 1e4`.
            }
            return number && least <= *number && *number <= most ? Reading(*number) : std::nullopt;
          }};
}

Type real() {
  return real_where("a number", [](double) { return true; });
}

Type real_from(double least) {
  return real_where(fmt::format("a number from {}", least), [=](double x) { return x >= least; });
}

Type real_above(double bound) {
  return real_where(fmt::format("a number above {}", bound), [=](double x) { return x > bound; });
}

Type real_within(double least, double most) {
  return real_where(fmt::format("a number from {} to {}", least, most),
                    [=](double x) { return least <= x && x <= most; });
}

Type share() {
  return real_where("a number above 0 and below 1", [](double x) { return 0 < x && x < 1; });
}

Type chance() { return real_within(0, 1); }

Type text() {
  return {"text", [](const Value& value) -> Reading {
            if (!value.is<std::string>()) return std::nullopt;
            if (value.text().empty() || std::ranges::any_of(value.text(), [](unsigned char letter) {
                  return std::iscntrl(letter) != 0;
                })) {
              value.expected("text that is not empty and has no control characters");
            }
            return value;
          }};
}

Type path() {
  return {
      "a path", [](const Value& value) -> Reading {
        if (!text().read(value)) return only<Value::Path>(value);
        const auto& document = value.origin().document;
        return std::filesystem::absolute((document ? document->directory : "") / expanded(value));
      }};
}

Type one_of(std::vector<std::string> words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), to_toml);
  std::string allowed =
      fmt::format("{}{}", words.size() > 1 ? "one of " : "", fmt::join(quoted, ", "));
  return {std::move(allowed), [words = std::move(words)](const Value& value) -> Reading {
            const bool known =
                value.is<std::string>() && std::ranges::count(words, value.text()) > 0;
            return known ? Reading(value) : std::nullopt;
          }};
}

Type either(Type first, Type second) {
  return {first.allowed + ", or " + second.allowed,
          [first = std::move(first.read), second = std::move(second.read)](const Value& value) {
            const Reading reading = first(value);
            return reading ? reading : second(value);
          },
          std::move(second.fields)};
}

Type list_of(Type element) {
  Type type{"a list, each entry " + element.allowed, {}, element.fields};
  type.read = [element = std::move(element)](const Value& value) -> Reading {
    if (!value.is<Value::List>()) return std::nullopt;
    Value::List list;
    for (const Value& each : value.list()) list.push_back(checked(each, element));
    return list;
  };
  return type;
}

Type one_or_more(Type element) {
  Type type{element.allowed + ", or a list of them", {}, element.fields};
  type.read = [list = list_of(std::move(element))](const Value& value) {
    return list.read(value.is<Value::List>() ? value : Value::List{value});
  };
  return type;
}

Type map_of(Type element) {
  Type type{"a table, each entry " + element.allowed, {}};
  type.read = [element = std::move(element)](const Value& value) {
    Reading map = only<Value::Table>(value);
    if (!map) return map;
    for (auto& [key, entry] : map->table()) entry = checked(entry, element);
    return map;
  };
  return type;
}

Type table_of(std::vector<Parameter> fields) {
  const auto shared = std::make_shared<const std::vector<Parameter>>(std::move(fields));
  return {"a table",
          [shared](const Value& value) {
            return value.is<Value::Table>() ? Reading(resolve(value, *shared)) : std::nullopt;
          },
          shared};
}

Type open_table() { return {"a table", only<Value::Table>}; }

}  // namespace types
}  // namespace askbench
