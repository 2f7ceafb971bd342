#include "sim/settings/value.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

std::vector<double> Value::reals() const {
  std::vector<double> numbers(list().size());
  std::ranges::transform(list(), numbers.begin(), &Value::real);
  return numbers;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(table(), key, &Table::value_type::first);
  return found == table().end() ? nullptr : &found->second;
}

const Value& Value::operator[](std::string_view key) const {
  if (const Value* found = find(key)) return *found;
  throw std::logic_error(fmt::format("no parameter named {} was declared", key));
}

Value& Value::entry(std::string_view key) {
  const auto found = std::ranges::find(table(), key, &Table::value_type::first);
  return found == table().end() ? table().emplace_back(key, Value{}).second : found->second;
}

void Value::refuse(std::string_view problem) const {
  std::string place;
  if (origin_.document) {
    place = origin_.document->name;
    place += origin_.line > 0 ? fmt::format(":{}: ", origin_.line) : ": ";
  }
  if (!origin_.key.empty()) place += origin_.key + ": ";
  throw InputError(place.append(problem));
}

void Value::expected(std::string_view allowed) const {
  if (!given()) refuse(fmt::format("missing, expected {}", allowed));
  refuse(fmt::format("found {}, expected {}", printable(to_toml(*this)), allowed));
}

}  // namespace askbench
