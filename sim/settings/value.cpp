#include "sim/settings/value.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

Value::Value() = default;
Value::Value(bool flag) : content_(flag) {}
Value::Value(std::int64_t number) : content_(number) {}
Value::Value(double number) : content_(number) {}
Value::Value(const char* text) : content_(std::string(text)) {}
Value::Value(std::string text) : content_(std::move(text)) {}
Value::Value(Path path) : content_(std::move(path)) {}
Value::Value(List list) : content_(std::move(list)) {}
Value::Value(Table table) : content_(std::move(table)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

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
