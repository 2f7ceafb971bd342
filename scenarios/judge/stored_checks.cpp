#include "scenarios/judge/stored_checks.hpp"

#include <fmt/core.h>

#include "analysis/storage/stored_json.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/parse/sweep.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::array<std::string_view, 4> claim_kind_names{"always", "chance", "mean", "exponent"};

constexpr std::array<std::pair<const char*, std::string Claim::*>, 8> claim_texts{
    {{"observed", &Claim::observed},
     {"bound", &Claim::bound},
     {"axis", &Claim::axis},
     {"lenient_bound", &Claim::lenient_bound},
     {"strictest_bound", &Claim::strictest_bound},
     {"least", &Claim::least},
     {"most", &Claim::most},
     {"unmet", &Claim::unmet}}};

constexpr std::array<std::pair<const char*, bool Claim::*>, 4> claim_flags{
    {{"at_most", &Claim::at_most},
     {"every_step", &Claim::every_step},
     {"assume_normal", &Claim::assume_normal},
     {"higher_is_better", &Claim::higher_is_better}}};

Value::Table constants_table(const Constants& constants) {
  return {constants.begin(), constants.end()};
}

Constants constants_from(const Value& table) {
  Constants constants;
  for (const auto& [name, value] : table.table()) {
    if (const auto number = number_in(value)) constants[name] = *number;
  }
  return constants;
}

Value claim_table(const Claim& claim) {
  Value::List premises;
  for (const auto& [formula, failure] : claim.premises)
    premises.emplace_back(Value::List{formula, failure});
  Value::Table table{
      {"kind", std::string(claim_kind_names.at(static_cast<std::size_t>(claim.kind)))},
      {"from_step", claim.from_step},
      {"allowed_share", claim.allowed_share},
      {"premises", premises},
      {"rival", claim.rival ? Value(*claim.rival) : Value{}},
      {"constants", constants_table(claim.constants)}};
  for (const auto& [key, member] : claim_texts) table.emplace_back(key, claim.*member);
  for (const auto& [key, member] : claim_flags) table.emplace_back(key, claim.*member);
  return table;
}

Claim claim_from(const Value& table, const Results& results) {
  const auto kind = std::ranges::find(claim_kind_names, table["kind"].text());
  const Value& rival = table["rival"];
  if (kind == claim_kind_names.end() || (rival.given() && rival.count() >= results.learners.size()))
    throw std::logic_error("a theorem's claim makes no sense");
  Claim claim{.kind = static_cast<Claim::Kind>(kind - claim_kind_names.begin()),
              .from_step = table["from_step"].count(),
              .allowed_share = number_in(table["allowed_share"]).value_or(1),
              .constants = constants_from(table["constants"])};
  if (rival.given()) claim.rival = rival.count();
  for (const Value& premise : table["premises"].list())
    claim.premises.push_back({premise.list().at(0).text(), premise.list().at(1).text()});
  for (const auto& [key, member] : claim_texts) claim.*member = table[key].text();
  for (const auto& [key, member] : claim_flags) claim.*member = table[key].flag();
  return claim;
}

bool is_same_entry(const Value& left, const Value& right) {
  if (left.is<double>() && right.is<double>()) return left.real() == right.real();
  return to_json(left) == to_json(right);
}

/// A table for each point. The first is whole, and the others hold what differs from it.
Value::List by_point(const Scenario& scenario, const std::function<Value(const Point&)>& table_at) {
  Value::List tables{table_at(scenario.points[0])};
  const std::map<std::string, Value> first(tables[0].table().begin(), tables[0].table().end());
  for (const Point& point : std::span(scenario.points).subspan(1)) {
    Value::Table changes = table_at(point).table();
    std::map<std::string_view, bool> kept;
    std::erase_if(changes, [&](const auto& entry) {
      const auto earlier = first.find(entry.first);
      if (earlier == first.end()) return false;
      kept[earlier->first] = true;
      return is_same_entry(earlier->second, entry.second);
    });
    for (const auto& [key, value] : first) {
      if (!kept.contains(key)) changes.emplace_back(key, Value{});
    }
    tables.emplace_back(std::move(changes));
  }
  return tables;
}

Value table_at_point(const Value& tables, std::size_t point) {
  Value table = tables.list().at(0);
  for (const auto& [key, value] : tables.list().at(point).table()) table.entry(key) = value;
  return table;
}

/// Each key of a check that is its theorem's own, declared so that any value passes.
std::vector<Parameter> theorem_keys(const Value& check) {
  static const std::vector<Parameter> common = check_parameters();
  const Type anything{"anything", [](const Value& value) { return std::optional(value); }};
  std::vector<Parameter> more;
  if (!check.is<Value::Table>() || check.find("bound") == nullptr) return more;
  for (const auto& [key, value] : check.table()) {
    if (std::ranges::count(common, key, &Parameter::name) == 0)
      more.push_back({key, anything, types::unset(), ""});
  }
  return more;
}

/// All that a theorem's claim depends on in a check.
std::string theorem_identity(const Parameters& check, const Parameters& scenario) {
  Value::Table keys{{"bound", check["bound"]},
                    {"learner", learner_index(scenario, check["learner"])}};
  for (const Parameter& parameter : theorem_keys(check))
    keys.emplace_back(parameter.name, check[parameter.name]);
  return to_toml(keys);
}

/// Format 1 has no record. The numbers among its settings are all that it tells of each point.
Value record_of_settings(const Results& results) {
  Value::List constants;
  for_each_point(stored_settings(results), [&](Value point) {
    const std::size_t first = constants.size() * results.learners.size();
    for (std::size_t i = 0; i < results.learners.size() && !results.tuned.empty(); ++i) {
      const Value chosen = parse_toml(
          "chosen = " + (results.tuned.at(first + i).empty() ? "{}" : results.tuned[first + i]),
          {});
      for (const auto& [key, value] : chosen["chosen"].table())
        point.entry("learner").list().at(i).entry(key) = value;
    }
    constants.emplace_back(constants_table(numbers_in(point)));
  });
  return Value::Table{{"control", ""}, {"constants", constants}, {"theorems", Value::Table{}}};
}

/// Nothing if a check names a theorem whose claim the record lacks, or if the results are those of
/// the scenario's tuning.
std::optional<CheckList> checks_from(const Value& record, const Results& results,
                                     std::span<const std::string> settings) {
  Value scenario = stored_settings(results);
  for (const std::string& setting : settings) {
    if (is_check_setting(setting)) apply_setting(scenario, setting);
  }
  const auto resolve_entry = [&](const char* key, Type type, Value fallback) {
    const std::array declared{Parameter{key, std::move(type), std::move(fallback), ""}};
    scenario.entry(key) = resolve(Value::Table{{key, scenario.entry(key)}}, declared)[key];
  };
  resolve_entry("checking", types::table_of(checking_parameters()), Value::Table{});
  resolve_entry("check", types::list_of(types::open_table()), Value::List{});
  if (scenario["learner"].list().size() != results.learners.size()) return std::nullopt;
  std::vector<Series> recorded;
  std::ranges::transform(results.metrics, std::back_inserter(recorded), &Results::Metric::series);
  CheckList list{scenario, record["control"].text()};
  for (const Value& written : scenario["check"].list()) {
    Check& check =
        list.checks.emplace_back(Check{resolve_check(written, theorem_keys(written), scenario)});
    const Value* theorem = nullptr;
    if (check.keys["bound"].given()) {
      theorem = record["theorems"].find(theorem_identity(check.keys, scenario));
      if (theorem == nullptr) return std::nullopt;
    }
    for (std::size_t point = 0; point < results.points; ++point) {
      std::optional<Claim> claim;
      if (theorem != nullptr)
        claim = claim_from(table_at_point((*theorem)["claims"], point), results);
      check.claims.push_back(
          complete_claim(check.keys, std::move(claim), scenario, recorded,
                         constants_from(table_at_point(record["constants"], point))));
    }
    check.words = theorem != nullptr ? (*theorem)["summary"].text()
                                     : describe_claim(check.keys, check.claims[0]);
  }
  refuse_idle_check_keys(list);
  return list;
}

/// The same from the file's own record, in which a missing or misshapen entry is damage.
std::optional<CheckList> checks_on_record(const Results& results,
                                          std::span<const std::string> settings) {
  const auto refuse = [](const std::exception& error) {
    throw InputError(fmt::format("these results' checks are damaged ({})", error.what()));
  };
  try {
    return checks_from(results.about("judging").empty() ? record_of_settings(results)
                                                        : stored_json(results, "judging"),
                       results, settings);
  } catch (const std::logic_error& error) {
    refuse(error);
  } catch (const std::bad_variant_access& error) {
    refuse(error);
  }
  return std::nullopt;
}

}  // namespace

std::string judging_record(const Scenario& scenario) {
  const Registry& registry = *scenario.registry;
  Value theorems = Value::Table{};
  for (const Parameters& check : scenario.whole["check"].list()) {
    if (!check["bound"].given()) continue;
    const auto claim_at = [&](const Point& point) {
      return claim_table(theorem_claim(check, point, registry));
    };
    theorems.entry(theorem_identity(check, scenario.whole)) = Value::Table{
        {"summary",
         registry.find(Role::check, scenario.family->name, check["bound"]).descriptor.summary},
        {"claims", by_point(scenario, claim_at)}};
  }
  const auto constants = [](const Point& point) { return constants_table(constants_at(point)); };
  return to_json(Value::Table{{"control", std::string(scenario.family->control)},
                              {"constants", by_point(scenario, constants)},
                              {"theorems", theorems}});
}

CheckList stored_checks(const Results& results, const ScenarioSource& source,
                        std::span<const std::string> settings) {
  std::vector<std::string> others(settings.begin(), settings.end());
  std::erase_if(others, is_check_setting);
  refuse_other_settings(results, others);
  if (!results.about("judging").empty()) {
    auto list = checks_on_record(results, settings);
    return list ? *std::move(list) : checks_of(tuned_scenario(source, results));
  }
  try {
    return checks_of(tuned_scenario(source, results));
  } catch (const InputError& unloadable) {
    try {
      if (auto list = checks_on_record(results, settings)) return *std::move(list);
    } catch (const InputError& lacking) {
      if (std::string_view(lacking.what()) != unloadable.what())
        throw InputError(fmt::format("{}\nWithout that: {}", unloadable.what(), lacking.what()));
    }
    throw;
  }
}

}  // namespace askbench
