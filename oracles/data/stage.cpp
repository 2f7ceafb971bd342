#include "oracles/data/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/data/read_tables.hpp"
#include "oracles/data/text.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

// Adaptation loses no pool to tuning, as the rows that it sets aside may still be asked for.
constexpr double usual_search_reserve = 0.3;
constexpr double usual_adaptation_reserve = 0.5;

bool gives(const Parameters& oracle, std::string_view key) {
  const Value* value = oracle.find(key);
  return value != nullptr && value->given() && (!value->is<bool>() || value->flag());
}

/// The tables on whose rows the oracle scores, besides a `test` table.
std::vector<std::string> scored_tables(const Parameters& oracle) {
  if (gives(oracle, "data")) return {"data"};
  if (!gives(oracle, "stream"))
    return gives(oracle, "test") ? std::vector<std::string>{} : std::vector<std::string>{"target"};
  // Every point of a stream is scored, and those before a shift are taken from the source.
  const Value& stream = oracle["stream"];
  const bool from_source =
      stream.is<Value::Table>() && ((stream["after"].given() && stream["after"].count() > 0) ||
                                    stream["over"].real() > 0 || stream["every"].given());
  if (from_source) return {"target", "source"};
  return {"target"};
}

bool sampled_from_same_rows(Parameters first, Parameters second) {
  for (const char* key : {"thin", "sample", "shuffle", "per_trial", "seed", "transform"})
    first.entry(key) = second.entry(key) = Value{};
  return to_toml(first) == to_toml(second);
}

/// The classes that a search wants, spelled so that they compare; nothing if it may want any.
std::optional<std::vector<std::string>> wanted_classes(const Parameters& oracle) {
  const Value* classes = oracle.find(gives(oracle, "cycle") ? "cycle" : "positive");
  if (classes == nullptr || !classes->is<Value::List>()) return std::nullopt;
  std::vector<std::string> names;
  for (const Value& each : classes->list()) {
    const std::string name = to_label(each);
    const auto number = parse_truth(name) ? parse_truth(name) : parse_number(name);
    names.push_back(number ? fmt::to_string(*number) : folded(name));
  }
  return names;
}

/// A search is scored by the positives that it finds, so other classes are other rows.
bool search_for_other_classes(const Parameters& reported, const Parameters& tuning) {
  const auto ours = wanted_classes(reported);
  const auto theirs = wanted_classes(tuning);
  return ours && theirs && std::ranges::find_first_of(*ours, *theirs) == ours->end();
}

/// Tables that cannot be matched are of other data, but may still share a file or groups.
std::vector<Table> read_matched_if_possible(std::span<const Parameters> descriptions,
                                            const Inputs& inputs) {
  try {
    return read_tables(descriptions, inputs);
  } catch (const InputError&) {
    std::vector<Table> tables;
    for (const Parameters& description : descriptions)
      tables.push_back(read_tables({&description, 1}, inputs)[0]);
    return tables;
  }
}

std::vector<FileRowFlags> find_stage_rows(const Parameters& oracle,
                                          const std::vector<std::string>& keys,
                                          const Inputs& inputs, const OverlapRules& rules) {
  const Value& stage = oracle["stage"];
  std::vector<Parameters> descriptions;
  descriptions.reserve(keys.size() + stage["exclude"].list().size());
  for (const std::string& key : keys) descriptions.push_back(oracle[key]);
  std::ranges::copy(stage["exclude"].list(), std::back_inserter(descriptions));
  if (rules.shared_groups) descriptions = with_shared_groups(std::move(descriptions), inputs);
  std::vector<Table> tables = read_matched_if_possible(descriptions, inputs);

  // A table is split by itself alone, and by no trial's seed, so that the two stages agree.
  std::vector<FileRowFlags> reported(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (std::ranges::count(stage["split"].list(), keys[i], &Value::text) == 0) continue;
    reported[i] = flag_rows(split(tables[i], stage["share"].real(), true, {0, 0, "stages"}).first);
  }
  if (!is_tuning_stage(oracle)) return reported;

  link_tables(tables, descriptions, inputs, rules);
  std::vector<Table> scored(tables.begin() + std::ssize(keys), tables.end());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (reported[i].empty()) continue;
    scored.push_back(flagged_rows(tables[i], reported[i]));
    tables[i] = unflagged_rows(tables[i], reported[i]);
  }
  std::vector<FileRowFlags> unseen;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (const Table& other : scored) tables[i] = apart_from(tables[i], other);
    if (tables[i].rows() == 0) {
      oracle[keys[i]].refuse(fmt::format(
          "the reported trials may score on every one of its rows, and tuning must see none of "
          "those; give it other rows as `tuning.oracle.{}`",
          keys[i]));
    }
    unseen.push_back(flag_rows(tables[i]));
  }
  return unseen;
}

}  // namespace

Parameter stage_parameter() {
  using namespace types;
  Type tables = list_of(data_table());
  tables.allowed = "a list of data tables";
  tables.fields = nullptr;
  return {"stage",
          table_of({{"name", one_of({"tuning", "reported"}), required, "which of the two this is"},
                    {"split", list_of(one_of({"data", "source", "target"})), Value::List{},
                     "the tables whose rows are split between them"},
                    {"share", share(), usual_adaptation_reserve, "the part that goes to tuning"},
                    {"exclude", tables, Value::List{}, "tables whose rows tuning must not see"}}),
          unset(),
          "set by tuning, to keep its rows apart from those that reported trials score on"};
}

void separate_stages(Parameters& reported, Parameters& tuning, const Value& share,
                     const Value& changes) {
  for (const Parameters* oracle : {&reported, &tuning}) {
    if (gives(*oracle, "stage")) (*oracle)["stage"].refuse("tuning sets this itself; take it out");
  }
  Value::List split;
  Value::List exclude;
  for (const std::string& key : scored_tables(reported)) {
    if (!sampled_from_same_rows(reported[key], tuning[key])) {
      exclude.push_back(reported[key]);
    } else if (!changes.list().empty() || !search_for_other_classes(reported, tuning)) {
      split.emplace_back(key);
    }
  }
  if (gives(reported, "test")) {
    exclude.push_back(reported["test"]);
    if (sampled_from_same_rows(reported["test"], tuning["test"])) tuning.entry("test") = Value{};
  }
  const double usual =
      reported.find("stream") == nullptr ? usual_search_reserve : usual_adaptation_reserve;
  const auto stage = [&](const char* name, const Value::List& excluded) {
    return Value(Value::Table{{"name", name},
                              {"split", split},
                              {"share", share.given() ? share : Value(usual).from(share.origin())},
                              {"exclude", excluded}})
        .from(share.origin());
  };
  if (!split.empty()) reported.entry("stage") = stage("reported", {});
  if (!split.empty() || !exclude.empty()) tuning.entry("stage") = stage("tuning", exclude);
}

bool is_tuning_stage(const Parameters& oracle) {
  return oracle["stage"].given() && oracle["stage"]["name"].text() == "tuning";
}

bool splits_rows_between_stages(const Parameters& oracle) {
  const Value* stage = oracle.find("stage");
  const Value* split =
      stage != nullptr && stage->is<Value::Table>() ? stage->find("split") : nullptr;
  return split != nullptr && split->is<Value::List>() && !split->list().empty();
}

const std::vector<FileRowFlags>& stage_rows(const Parameters& oracle,
                                            const std::vector<std::string>& keys,
                                            const Inputs& inputs, const OverlapRules& rules) {
  Value::List key{oracle["stage"].given() ? oracle["stage"] : Value(false), rules.shared_groups};
  if (rules.equal_rows_are_copies) key.emplace_back(*rules.equal_rows_are_copies);
  for (const std::string& name : keys) key.push_back(oracle[name]);
  return inputs.derived().get(to_toml(key), [&] {
    return oracle["stage"].given() ? find_stage_rows(oracle, keys, inputs, rules)
                                   : std::vector<FileRowFlags>(keys.size());
  });
}

std::string stage_caveat(const Parameters& oracle) {
  const Value& stage = oracle["stage"];
  if (!splits_rows_between_stages(oracle) || is_tuning_stage(oracle)) return "";
  std::vector<std::string> tables;
  for (const Value& key : stage["split"].list()) tables.push_back('`' + key.text() + '`');
  return fmt::format("tuned on other rows: {:.3g}% of {} went to tuning, and are never scored here",
                     100 * stage["share"].real(), fmt::join(tables, " and "));
}

}  // namespace askbench
