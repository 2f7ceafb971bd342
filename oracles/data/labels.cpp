#include "oracles/data/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// Numbers too long for a double, such as some ids, are compared as words.
std::optional<double> class_number(std::string_view spelling, bool decimal_comma = false) {
  auto number = parse_number(spelling);
  if (!number) number = parse_truth(spelling);
  if (!number && decimal_comma) number = parse_number(spelling, ',');
  return number && std::abs(*number) < 0x1p53 ? number : std::nullopt;
}

std::string canonical(std::string_view spelling, bool decimal_comma = false) {
  if (const auto number = class_number(spelling, decimal_comma))
    return fmt::format("{}", *number + 0.0);
  return composed(spelling);
}

std::string likeness(std::string_view name) {
  return std::string(trimmed(folded(name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0)))));
}

std::vector<std::string> in_order(std::vector<std::string> classes) {
  std::vector<std::pair<double, std::string>> keyed;
  keyed.reserve(classes.size());
  for (std::string& name : classes) {
    const double number = class_number(name).value_or(0x1p53);
    keyed.emplace_back(number, std::move(name));
  }
  std::ranges::sort(keyed);
  classes.clear();
  for (auto& [number, name] : keyed) {
    if (classes.empty() || classes.back() != name) classes.push_back(std::move(name));
  }
  return classes;
}

}  // namespace

std::uint32_t Labels::find(const Value& name) const {
  const std::string wanted = canonical(to_label(name));
  auto found = std::ranges::find(classes, wanted);
  if (found == classes.end() && std::ranges::count(classes, likeness(wanted), likeness) == 1) {
    found = std::ranges::find(classes, likeness(wanted), likeness);
  }
  const auto id = static_cast<std::uint32_t>(found - classes.begin());
  if (std::ranges::find(ids, id) == ids.end()) {
    name.refuse(fmt::format("no row is of class {}; the table has {}", wanted, describe()));
  }
  return id;
}

std::vector<double> Labels::numbers(const Value& blamed) const {
  std::vector<double> values(classes.size());
  std::ranges::transform(classes, values.begin(), [&](const std::string& name) {
    const double value = parse_number(name).value_or(HUGE_VAL);
    if (!(std::abs(value) <= types::largest_real))
      blamed.refuse(fmt::format("the values must be numbers, but one is \"{}\"", printable(name)));
    return value;
  });
  return values;
}

Labels Labels::select(std::span<const std::uint32_t> rows) const {
  Labels chosen{{}, classes};
  for (const std::uint32_t row : rows) chosen.ids.push_back(ids[row]);
  return chosen;
}

void Labels::renumber(std::vector<std::string> other_classes) {
  if (classes == other_classes) return;
  std::unordered_map<std::string_view, std::uint32_t> places;
  for (std::uint32_t id = 0; id < other_classes.size(); ++id) places[other_classes[id]] = id;
  std::vector<std::uint32_t> others(classes.size());
  std::ranges::transform(classes, others.begin(),
                         [&](const std::string& name) { return places.at(name); });
  for (std::uint32_t& id : ids) id = others[id];
  classes = std::move(other_classes);
}

std::string Labels::describe() const {
  constexpr std::size_t most_shown = 40;
  std::vector<std::size_t> counts(classes.size());
  for (const std::uint32_t id : ids) ++counts[id];
  std::vector<std::string> shown;
  std::size_t present = 0;
  for (std::size_t id = 0; id < classes.size(); ++id) {
    if (counts[id] > 0 && ++present <= most_shown) {
      shown.push_back(fmt::format("{} ({})", printable(classes[id]), counts[id]));
    }
  }
  return fmt::format("{} {}: {}{}", present, present == 1 ? "class" : "classes",
                     fmt::join(shown, ", "), present > most_shown ? ", ..." : "");
}

std::vector<std::string> all_classes(std::span<const Labels* const> labels) {
  std::vector<std::string> classes;
  for (const Labels* each : labels) std::ranges::copy(each->classes, std::back_inserter(classes));
  return in_order(std::move(classes));
}

void drop_unused_classes(std::span<Labels* const> labels) {
  if (labels.empty()) return;
  std::vector<bool> used(labels[0]->classes.size());
  for (const Labels* each : labels) {
    for (const std::uint32_t id : each->ids) used[id] = true;
  }
  std::vector<std::string> kept;
  std::vector<std::uint32_t> places(used.size());
  for (std::size_t id = 0; id < used.size(); ++id) {
    places[id] = static_cast<std::uint32_t>(kept.size());
    if (used[id]) kept.push_back(labels[0]->classes[id]);
  }
  for (Labels* each : labels) {
    for (std::uint32_t& id : each->ids) id = places[id];
    each->classes = kept;
  }
}

void settle_similar_classes(Labels& labels, const Value& choice) {
  if (choice.given() && choice.text() == "keep") return;
  std::unordered_map<std::string, std::string> first_spellings;
  std::vector<std::string> merged;
  for (std::string& name : labels.classes) {
    const auto [first, fresh] = first_spellings.try_emplace(likeness(name), name);
    if (!fresh && !choice.given()) {
      choice.refuse(
          fmt::format(R"("{}" and "{}" could be one class or two; set this to "merge" or "keep")",
                      printable(first->second), printable(name)));
    }
    if (fresh) merged.push_back(name);
    name = first->second;
  }
  labels.renumber(std::move(merged));
}

std::uint32_t LabelCollector::id_of(std::string_view spelling, std::size_t place) {
  const auto [known, fresh] =
      known_.try_emplace(std::string(spelling), static_cast<std::uint32_t>(spellings_.size()));
  if (fresh) spellings_.push_back({known->first, place});
  return known->second;
}

void LabelCollector::append(const LabelCollector& later) {
  std::vector<std::uint32_t> ids(later.spellings_.size());
  std::ranges::transform(later.spellings_, ids.begin(),
                         [&](const Spelling& each) { return id_of(each.text, each.first_place); });
  for (const std::uint32_t id : later.ids_) ids_.push_back(ids[id]);
}

std::uint32_t LabelCollector::id_of(double number, std::size_t place) {
  return id_of(fmt::to_string(number), place);
}

std::optional<std::size_t> LabelCollector::first_missing() const {
  const bool numbers = std::ranges::all_of(spellings_, [](const Spelling& each) {
    return spells_missing(each.text) || class_number(each.text, true);
  });
  for (const auto& [text, place] : spellings_) {
    if (text.empty() || text == "nan" || text == "NaN" || starts_with_formula_error(text) ||
        (numbers && spells_missing(text)))
      return place;
  }
  return std::nullopt;
}

Labels LabelCollector::finish(bool decimal_comma) && {
  Labels labels{std::move(ids_), {}};
  for (const Spelling& spelling : spellings_)
    labels.classes.push_back(canonical(spelling.text, decimal_comma));
  labels.renumber(in_order(labels.classes));
  return labels;
}

Type class_name() {
  Type type =
      types::either(types::flag(), types::either(types::whole(-(std::int64_t{1} << 62U)),
                                                 types::either(types::real(), types::text())));
  type.allowed = "a class, as a number or a word";
  return type;
}

}  // namespace askbench
