#include "oracles/adaptation/domains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oracles/data/read_tables.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

void check_own_transforms(const Parameters& oracle) {
  for (const std::string& key : domain_keys(oracle)) {
    for (const Value& step : oracle[key]["transform"].list()) {
      if (!step.is<Value::Table>()) continue;
      step.refuse(fmt::format(
          "each table would get principal axes of its own, so a column would mean something else "
          "in each; move {} to the oracle's `transform`, which is fitted once for all the tables",
          to_toml(step)));
    }
  }
  if (!oracle["test"].given()) return;
  const Value& steps = oracle["test"]["transform"];
  if (!steps.list().empty() && to_toml(steps) != to_toml(oracle["target"]["transform"])) {
    steps.refuse(
        "nothing is fitted to test rows, which go through the target's `transform`; list the same "
        "steps there, or none here");
  }
}

using ClassNames = std::vector<std::string>;

ClassNames classes_present(std::span<const Table> tables) {
  std::set<std::uint32_t> ids;
  for (const Table& table : tables)
    ids.insert(labels_of(table, {}).ids.begin(), labels_of(table, {}).ids.end());
  ClassNames names;
  for (const std::uint32_t id : ids) names.push_back(labels_of(tables[0], {}).classes[id]);
  return names;
}

/// Whether two lists look like two codings of the same classes: they share none, or they are as
/// many numbers but not the same, as -1 and 1 are beside 0 and 1.
bool coded_differently(const ClassNames& first, const ClassNames& second) {
  const auto numbers = [](const ClassNames& names) {
    return std::ranges::all_of(names,
                               [](const auto& name) { return parse_number(name).has_value(); });
  };
  return std::ranges::find_first_of(first, second) == first.end() ||
         (first.size() == second.size() && first != second && numbers(first) && numbers(second));
}

void check_classes(const Parameters& oracle, DomainTables& domains, const Inputs& inputs) {
  const std::span<const Table> tables = domains.tables;
  const std::vector<std::string> keys = domain_keys(oracle);
  const auto labels_file = [&](const std::string& key) {
    const Value& table = oracle[key];
    return inputs.fingerprint_of(table[table["labels"].given() ? "labels" : "path"]) +
           to_json(table["label_column"]);
  };
  for (std::size_t i = 1; i < tables.size(); ++i) {
    // One column of one file has one coding, whichever of its rows are taken.
    if (std::ranges::count(std::span(keys).first(i), labels_file(keys[i]), labels_file) > 0)
      continue;
    const ClassNames earlier = classes_present(tables.first(i));
    const ClassNames own = classes_present(tables.subspan(i, 1));
    if (!coded_differently(earlier, own)) continue;
    if (oracle["different_classes"].flag()) {
      domains.notes.push_back(fmt::format("{} in `{}`", different_classes_note, keys[i]));
      continue;
    }
    oracle[keys[i]]["path"].refuse(fmt::format(
        "classes are matched by name, but {} has {} where the {} {}; spell them alike, or set "
        "`different_classes = true` if they are other classes",
        oracle[keys[i]]["path"].path().string(), listed(own, 12),
        i == 1 ? "source has" : "source and target have", listed(earlier, 12)));
  }
}

std::string caveat_of(const DomainTables& domains) {
  const std::vector<Table>& tables = domains.tables;
  const bool test_table = tables.size() == 3;
  std::vector<std::string> caveats;
  if (domains.transductive) {
    caveats.emplace_back(
        "transductive: the test rows repeat the target's, so their labels can be bought");
  }
  for (std::size_t i = 0; i < (test_table && !domains.transductive ? 2 : 1); ++i) {
    const std::size_t count = tables[i].rows() - apart_from(tables[i], tables.back()).rows();
    if (count == 0) continue;
    caveats.push_back(fmt::format(
        "from overlapping tables: the {} shares {} of its {} rows, or their groups, with the {}, "
        "and a trial withholds those that it is scored on",
        i == 0 ? "source" : "target", count, tables[i].rows(),
        test_table ? "test table" : "target"));
  }
  return fmt::to_string(fmt::join(caveats, "; and "));
}

}  // namespace

std::vector<std::string> domain_keys(const Parameters& oracle) {
  if (oracle["test"].given()) return {"source", "target", "test"};
  return {"source", "target"};
}

OverlapRules overlap_rules(const Parameters& oracle) {
  OverlapRules rules{.shared_groups = oracle["shared_groups"].flag()};
  if (oracle["equal_rows"].given())
    rules.equal_rows_are_copies = oracle["equal_rows"].text() == "copies";
  return rules;
}

DomainTables read_domains(const Parameters& oracle, const Inputs& inputs) {
  check_own_transforms(oracle);
  const OverlapRules rules = overlap_rules(oracle);
  std::vector<Parameters> descriptions;
  for (const std::string& key : domain_keys(oracle)) descriptions.push_back(oracle[key]);
  if (rules.shared_groups) descriptions = with_shared_groups(std::move(descriptions), inputs);
  DomainTables domains{read_tables(descriptions, inputs)};
  std::vector<Table>& tables = domains.tables;
  for (std::size_t i = 0; i < tables.size(); ++i) labels_of(tables[i], descriptions[i]);
  if (!oracle["regression"].flag()) check_classes(oracle, domains, inputs);

  const Overlap overlap = link_tables(tables, descriptions, inputs, rules);
  if (overlap.copies + overlap.coincidences > 0) {
    domains.notes.push_back(
        fmt::format("{} in two tables: {} taken for copies, and {} for coincidences",
                    equal_rows_note, overlap.copies, overlap.coincidences));
  }
  domains.transductive = tables.size() == 3 && 2 * overlap.shared_rows[2][1] > tables[2].rows();
  domains.caveat = caveat_of(domains);
  return domains;
}

}  // namespace askbench
