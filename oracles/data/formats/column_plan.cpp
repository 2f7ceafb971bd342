#include "oracles/data/formats/column_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracles/data/formats/format.hpp"
#include "oracles/data/identifiers.hpp"

namespace askbench {
namespace {

enum class ColumnUse : std::uint8_t { feature, category, other };

/// Reading a column as a key is slow, so of very many only those that are named as ids are read.
constexpr std::size_t most_plain_keys = 16;

std::uint32_t place_in(const ColumnPlan& plan, const Value& column) {
  return static_cast<std::uint32_t>(find_column(column, plan.count, plan.names));
}

std::vector<std::uint32_t> class_places(const Request& request, const ColumnPlan& plan) {
  std::vector<std::uint32_t> places(request.class_columns.size());
  std::ranges::transform(request.class_columns, places.begin(),
                         [&](const Value& column) { return place_in(plan, column); });
  if (!request.label_count || !places.empty()) return places;
  if (plan.count == 1) return {0};
  throw FormatError(fmt::format(
      "it has {} values in a row; labels have one, unless `label_column` chooses it", plan.count));
}

std::vector<ColumnUse> column_uses(const Request& request, const ColumnPlan& plan) {
  const ColumnUse usual = request.all_categorical ? ColumnUse::category : ColumnUse::feature;
  std::vector uses(plan.count, request.label_count ? ColumnUse::other : usual);
  for (const Value& column : request.categorical)
    uses[place_in(plan, column)] = ColumnUse::category;
  for (const Value& column : request.ignored) uses[place_in(plan, column)] = ColumnUse::other;
  for (const std::uint32_t column : plan.classes) uses[column] = ColumnUse::other;
  return uses;
}

}  // namespace

ColumnPlan::ColumnPlan(const Request& request, std::size_t columns,
                       std::span<const std::string> header, std::span<const Holds> holds)
    : count(columns), names(header.begin(), header.end()) {
  classes = class_places(request, *this);
  const std::vector<ColumnUse> uses = column_uses(request, *this);
  for (std::uint32_t column = 0; column < count; ++column) {
    const Holds cells = holds.empty() ? Holds::numbers : holds[column];
    if (uses[column] == ColumnUse::other) {
      const bool is_label = request.label_count && column == classes[0];
      const bool likely = keys.size() < most_plain_keys || is_id_header(name(column));
      if (request.wants_keys && !is_label && likely) keys.push_back(column);
    } else if (uses[column] == ColumnUse::feature && cells == Holds::numbers) {
      numbers.push_back(column);
    } else {
      categories.push_back(column);
      if (uses[column] == ColumnUse::feature && cells == Holds::text) unasked.push_back(column);
    }
  }
}

std::string ColumnPlan::name(std::uint32_t column) const {
  return names.empty() ? fmt::format("column {}", column) : names[column];
}

}  // namespace askbench
