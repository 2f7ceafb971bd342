#include "oracles/data/class_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

std::string number_name(double number) { return fmt::format("{}", number + 0.0); }

/// A number's spelling without what no code would have: a plus sign, or a fraction of zeros.
std::string_view bare_number(std::string_view name) {
  if (const auto truth = parse_truth(name)) return *truth == 0 ? "0" : "1";
  name = without_plus(name);
  const std::size_t last = name.find_last_not_of('0');
  if (last != std::string_view::npos && name[last] == '.') name = name.substr(0, last);
  return name == "-0" || name.empty() ? "0" : name;
}

std::string doubt_between(std::string_view first, std::string_view second) {
  if (second < first) std::swap(first, second);
  return fmt::format(R"("{}" and "{}" could be one class or two)", printable(first),
                     printable(second));
}

/// Two spellings of one number that might be different codes, such as 038 and 38.
std::optional<std::string> doubt_among_numbers(std::span<const std::string> names) {
  std::vector<std::pair<double, std::string_view>> numbers;
  for (const std::string& name : names) {
    if (const auto number = class_number(name)) numbers.emplace_back(*number, name);
  }
  std::ranges::sort(numbers);
  const auto pair = std::ranges::adjacent_find(numbers, [](const auto& left, const auto& right) {
    return left.first == right.first && bare_number(left.second) != bare_number(right.second);
  });
  if (pair == numbers.end()) return std::nullopt;
  return doubt_between(pair->second, std::next(pair)->second);
}

/// Renames each word to the first spelling with its likeness. Tells of the first that changes.
std::optional<std::string> merge_similar_words(std::span<std::string> names) {
  std::optional<std::string> doubt;
  std::unordered_map<std::string, std::string_view> first_spellings;
  for (std::string& name : names) {
    const auto first = first_spellings.try_emplace(likeness(name), name).first->second;
    if (first == name) continue;
    if (!doubt) doubt = doubt_between(first, name);
    name = first;
  }
  return doubt;
}

/// Gives the columns one list of classes, with numbers in rising order and then words. Classes with
/// the same name become one.
void share_by_name(std::span<Labels* const> columns) {
  struct Entry {
    double number;
    std::string_view name;
    std::uint32_t* new_id;
  };
  std::vector<std::vector<std::uint32_t>> new_ids(columns.size());
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    new_ids[i].resize(columns[i]->classes.size());
    for (std::size_t id = 0; id < new_ids[i].size(); ++id) {
      const std::string& name = columns[i]->classes[id];
      entries.push_back({class_number(name).value_or(0x1p53), name, &new_ids[i][id]});
    }
  }
  std::ranges::sort(entries, {},
                    [](const Entry& each) { return std::tie(each.number, each.name); });
  std::vector<std::string> classes;
  for (const Entry& entry : entries) {
    if (classes.empty() || classes.back() != entry.name) classes.emplace_back(entry.name);
    *entry.new_id = static_cast<std::uint32_t>(classes.size() - 1);
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::uint32_t& id : columns[i]->ids) id = new_ids[i][id];
    columns[i]->classes = classes;
  }
}

}  // namespace

ClassRules::ClassRules(std::span<const Parameters> descriptions)
    : similar_(descriptions[0]["similar_classes"]) {
  for (const Parameters& description : descriptions) {
    if (!similar_.given() && description["similar_classes"].given())
      similar_ = description["similar_classes"];
    if (const Value& marks = description["not_missing"]; marks.given() && not_missing_.empty())
      std::ranges::transform(marks.list(), std::back_inserter(not_missing_), &Value::text);
  }
}

Parameter ClassRules::similar_classes_parameter() {
  return {
      "similar_classes", types::one_of({"merge", "keep"}), types::unset(),
      "whether values such as cat and CAT, or 1.1 and 1.10, are one; by default they are refused"};
}

Parameter ClassRules::not_missing_parameter() {
  return {"not_missing", types::one_or_more(types::text()), types::unset(),
          "marks such as NA that are real classes here"};
}

bool ClassRules::is_missing(const std::string& name) const {
  return spells_missing(name) && std::ranges::count(not_missing_, name) == 0;
}

bool ClassRules::holds_only_numbers(const Labels& column) const {
  return std::ranges::all_of(column.classes, [&](const std::string& name) {
    return class_number(name) || is_missing(name);
  });
}

std::vector<bool> ClassRules::missing_classes(const Labels& column) const {
  std::vector<bool> missing(column.classes.size());
  for (std::size_t id = 0; id < missing.size(); ++id) missing[id] = is_missing(column.classes[id]);
  return missing;
}

std::optional<std::string> ClassRules::doubt(const Labels& column) const {
  if (similar_.given()) return std::nullopt;
  if (holds_only_numbers(column)) return doubt_among_numbers(column.classes);
  std::vector<std::string> words;
  for (const std::string& name : column.classes) {
    if (!is_missing(name)) words.push_back(composed(name));
  }
  return merge_similar_words(words);
}

void ClassRules::settle(std::span<Labels* const> columns) const {
  const auto refuse_any = [&](const std::optional<std::string>& doubt) {
    if (doubt && !similar_.given()) similar_.refuse(*doubt + R"(; set this to "merge" or "keep")");
  };
  bool by_value =
      std::ranges::all_of(columns, [&](const Labels* each) { return holds_only_numbers(*each); });
  for (const Labels* column : columns) {
    if (!by_value || chose("merge")) break;
    const auto doubt = doubt_among_numbers(column->classes);
    refuse_any(doubt);
    by_value = !doubt;
  }
  const std::string missing_name = is_missing("?") ? "?" : "";
  for (Labels* column : columns) {
    for (std::string& name : column->classes) {
      if (is_missing(name)) {
        name = missing_name;
      } else {
        name = by_value ? number_name(class_number(name).value_or(0)) : composed(name);
      }
    }
  }
  share_by_name(columns);
  if (by_value || chose("keep")) return;
  const auto doubt = merge_similar_words(columns[0]->classes);
  refuse_any(doubt);
  if (!doubt) return;
  for (Labels* column : columns.subspan(1)) column->classes = columns[0]->classes;
  share_by_name(columns);
}

void ClassRules::settle(Labels& column) const { settle(std::array{&column}); }

void share_ids(std::span<Labels* const> columns) {
  const bool by_value = std::ranges::all_of(columns, [](const Labels* column) {
    return std::ranges::all_of(
        column->classes, [](const std::string& name) { return class_number(name).has_value(); });
  });
  for (Labels* column : columns) {
    for (std::string& name : column->classes)
      name = by_value ? number_name(class_number(name).value_or(0)) : composed(name);
  }
  share_by_name(columns);
}

}  // namespace askbench
