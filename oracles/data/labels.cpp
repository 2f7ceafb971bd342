#include "oracles/data/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

std::optional<double> class_number(std::string_view name) {
  auto number = parse_number(name);
  if (!number) number = parse_truth(name);
  return number && std::abs(*number) < 0x1p53 ? number : std::nullopt;
}

std::string likeness(std::string_view name) {
  return std::string(trimmed(folded(name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0)))));
}

std::optional<std::uint32_t> Labels::match(std::string_view name) const {
  const std::string exact = composed(name);
  auto found = std::ranges::find(classes, exact);
  if (found == classes.end()) {
    const auto number = class_number(name);
    const auto is_near = [&, wanted = likeness(name)](const std::string& each) {
      return number ? class_number(each) == number : likeness(each) == wanted;
    };
    if (std::ranges::count_if(classes, is_near) != 1) return std::nullopt;
    found = std::ranges::find_if(classes, is_near);
  }
  return static_cast<std::uint32_t>(found - classes.begin());
}

std::uint32_t Labels::find(const Value& name) const {
  const auto id = match(to_label(name));
  if (!id || std::ranges::find(ids, *id) == ids.end()) {
    name.refuse(fmt::format("no row is of class {}; the table has {}", to_label(name), describe()));
  }
  return *id;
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

std::uint32_t LabelCollector::id_of(std::string_view spelling) {
  const auto [known, fresh] =
      known_.try_emplace(std::string(spelling), static_cast<std::uint32_t>(spellings_.size()));
  if (fresh) spellings_.push_back(known->first);
  return known->second;
}

std::uint32_t LabelCollector::id_of(double number) { return id_of(fmt::to_string(number)); }

void LabelCollector::append(const LabelCollector& later) {
  std::vector<std::uint32_t> ids(later.spellings_.size());
  std::ranges::transform(later.spellings_, ids.begin(),
                         [&](const std::string& each) { return id_of(each); });
  for (const std::uint32_t id : later.ids_) ids_.push_back(ids[id]);
}

Labels LabelCollector::finish(bool decimal_comma) && {
  const auto is_number = [](const std::string& each) {
    return spells_missing(each) || parse_number(each, ',').has_value();
  };
  if (decimal_comma && std::ranges::all_of(spellings_, is_number)) {
    for (std::string& spelling : spellings_) std::ranges::replace(spelling, ',', '.');
  }
  return {std::move(ids_), std::move(spellings_)};
}

Type class_name() {
  Type type =
      types::either(types::flag(), types::either(types::whole(-(std::int64_t{1} << 62U)),
                                                 types::either(types::real(), types::text())));
  type.allowed = "a class, as a number or a word";
  return type;
}

}  // namespace askbench
