#include "scenarios/judge/claims.hpp"

#include <fmt/format.h>

#include "analysis/checks/formula.hpp"
#include "analysis/checks/verdict.hpp"
#include "oracles/labelers/labeler_settings.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using namespace types;
using Kind = Claim::Kind;

/// The keys of which a check has exactly one.
struct Form {
  const char* key;
  Kind kind;
  bool at_most;
};

constexpr std::array<Form, 8> forms{{{"bound", Kind::always, true},
                                     {"mean_at_most", Kind::mean, true},
                                     {"mean_at_least", Kind::mean, false},
                                     {"at_most", Kind::always, true},
                                     {"at_least", Kind::always, false},
                                     {"exponent_at_most", Kind::exponent, true},
                                     {"exponent_at_least", Kind::exponent, false},
                                     {"beats", Kind::mean, false}}};

const Form& form_of(const Parameters& check) {
  const auto given = [&](const Form& form) { return check[form.key].given(); };
  if (std::ranges::count_if(forms, given) != 1)
    check.refuse(
        "give exactly one of bound, mean_at_most, mean_at_least, at_most, at_least, "
        "exponent_at_most, exponent_at_least and beats");
  return *std::ranges::find_if(forms, given);
}

void refuse_idle_keys(const Parameters& check) {
  const Form& form = form_of(check);
  const bool own = !check["bound"].given();
  for (const auto& [key, fits] : {std::pair{"metric", own},
                                  {"probability", own && form.kind == Kind::always},
                                  {"steps", own && form.kind != Kind::exponent},
                                  {"from", own},
                                  {"in", form.kind == Kind::exponent},
                                  {"margin", check["beats"].given()},
                                  {"range", own && form.kind != Kind::exponent},
                                  {"method", form.kind == Kind::mean || !own}}) {
    if (check[key].given() && !fits)
      check[key].refuse(fmt::format("it does not go with `{}`", form.key));
  }
  if (own && !check["metric"].given()) check["metric"].expected("a series, or a formula");
}

std::size_t learner_index(const Parameters& scenario, const Value& name) {
  std::vector<std::string> names;
  std::ranges::transform(scenario["learner"].list(), std::back_inserter(names),
                         [](const Value& each) { return each["name"].text(); });
  if (!name.given() && names.size() > 1) name.expected("the name of a learner: " + listed(names));
  const auto found = name.given() ? std::ranges::find(names, name.text()) : names.begin();
  if (found == names.end()) refuse_unknown(name, "learner", name.text(), names);
  return static_cast<std::size_t>(found - names.begin());
}

void add_numbers(const Value& value, const std::string& key, Constants& constants) {
  if (const auto number = number_in(value)) constants[key] = *number;
  if (value.is<Value::Table>()) {
    for (const auto& [name, entry] : value.table())
      add_numbers(entry, fmt::format("{}.{}", key, name), constants);
  }
}

Constants constants_of(const Point& point, std::size_t learner) {
  const Parameters& settings = point.settings;
  Constants constants = point.outline.constants;
  constants["items"] = static_cast<double>(point.outline.items);
  constants["horizon"] = static_cast<double>(point.rules.horizon);
  for (const char* key : {"oracle", "labelers", "budget"})
    add_numbers(settings[key], key, constants);
  for (std::size_t i = 0; i < settings["change"].list().size(); ++i)
    add_numbers(settings["change"].list()[i], fmt::format("change.{}", i), constants);
  for (const Value& each : settings["learner"].list())
    add_numbers(each, "learner." + each["name"].text(), constants);
  const Parameters& own = settings["learner"].list()[learner];
  add_numbers(own, "learner", constants);
  // The claim is made again once these have been chosen.
  for (const auto& [key, candidates] : own["tune"].given() ? own["tune"].table() : Value::Table{})
    constants.try_emplace("learner." + key, std::nan(""));
  return constants;
}

Claim theorem_claim(const Parameters& check, const Point& point, const Entrant& entrant,
                    const Registry& registry) {
  const Component& theorem = registry.find(Role::check, entrant.learner->family, check["bound"]);
  for (const std::string& monitor : theorem.descriptor.monitors) {
    const Descriptor& watcher = registry.find(Role::monitor, theorem.family, monitor).descriptor;
    if (const std::string lack = watcher.lacks_in(entrant.learner->descriptor); !lack.empty())
      return {.unmet = "it needs a learner with " + lack};
  }
  const LabelerSettings* labelers = point.labelers.get();
  const Rules& rules = point.rules;
  return std::any_cast<const Theorem&>(theorem.factory)(
      {.check = check,
       .learner = entrant.parameters,
       .oracle = point.settings["oracle"],
       .outline = point.outline,
       .most_queries = std::min(rules.affordable, rules.budget.queries),
       .prompt = labelers == nullptr || labelers->prompt(),
       .complete = !entrant.matched && !rules.may_be_cut &&
                   (labelers == nullptr || (!labelers->lossy() && rules.budget.time == HUGE_VAL)),
       .faithful = labelers == nullptr || labelers->faithful(),
       .steady = point.settings["change"].list().empty()});
}

Claim own_claim(const Parameters& check, const Point& point) {
  const Form& form = form_of(check);
  Claim claim{.kind = form.kind, .observed = check["metric"].text(), .at_most = form.at_most};
  const Value& bound = check["beats"].given() ? check["margin"] : check[form.key];
  claim.bound = bound.given() ? to_label(bound) : "0";
  if (check["beats"].given()) {
    claim.rival = learner_index(point.settings, check["beats"]);
    if (claim.rival == learner_index(point.settings, check["learner"]))
      check["beats"].expected("another learner");
    claim.assume_normal = true;
  }
  if (check["probability"].given()) {
    claim.kind = Kind::chance;
    claim.allowed_share = 1 - check["probability"].real();
  }
  const bool stepwise = std::ranges::count(Formula(claim.bound, bound).names(), "step") > 0;
  claim.every_step =
      check["steps"].given() ? check["steps"].text() == "all" : stepwise || check["from"].given();
  if (form.kind == Kind::exponent) {
    claim.axis = check["in"].given() ? check["in"].text() : "step";
    claim.every_step = claim.axis == "step";
    claim.from_step = point.rules.horizon / 10;
  }
  if (check["from"].given()) claim.from_step = check["from"].count();
  if (const Value& range = check["range"]; range.given()) {
    if (range.list().size() != 2) range.expected("[least, most]");
    std::tie(claim.least, claim.most) =
        std::pair(to_label(range.list()[0]), to_label(range.list()[1]));
  }
  return claim;
}

std::vector<const std::string*> formulas_of(const Claim& claim) {
  std::vector formulas{&claim.observed,        &claim.bound, &claim.lenient_bound,
                       &claim.strictest_bound, &claim.least, &claim.most};
  for (const Claim::Premise& premise : claim.premises) formulas.push_back(&premise.formula);
  std::erase_if(formulas, [](const std::string* text) { return text->empty(); });
  return formulas;
}

/// Fills in the range of a plain metric, and keeps only the constants that are used.
void settle_names(Claim& claim, const Parameters& check, std::span<const Series> offered,
                  const Constants& constants) {
  if (const auto series = std::ranges::find(offered, claim.observed, &Series::name);
      series != offered.end()) {
    if (claim.rival) claim.higher_is_better = higher_is_better(*series, check["metric"]);
    const auto usable = [&](const std::string& text) {
      return !text.empty() &&
             std::ranges::all_of(Formula(text).names(), [&](const std::string& name) {
               return name == "step" || constants.contains(name);
             });
    };
    if (claim.least.empty() && usable(series->least)) claim.least = series->least;
    if (claim.most.empty() && usable(series->most)) claim.most = series->most;
  }
  if (constants.contains(claim.axis)) claim.constants[claim.axis] = constants.at(claim.axis);
  for (const std::string* text : formulas_of(claim)) {
    const Formula formula(*text, check);
    for (const std::string& name : formula.names()) {
      if (name == "step" || std::ranges::count(offered, name, &Series::name) > 0) continue;
      if (constants.contains(name)) {
        claim.constants[name] = constants.at(name);
        continue;
      }
      std::vector<std::string> known{"step"};
      std::ranges::transform(offered, std::back_inserter(known), &Series::name);
      std::ranges::transform(constants, std::back_inserter(known), &Constants::value_type::first);
      refuse_unknown(check, "series or parameter", name, known);
    }
  }
}

}  // namespace

std::vector<Parameter> check_parameters() {
  Type formula = either(real(), text());
  formula.allowed = "a formula";
  return {{"name", text(), unset(), "by default the theorem's, or the metric's"},
          {"learner", text(), unset(), "whom it is about; needed if there are several"},
          {"bound", text(), unset(), "a theorem, as `askbench list` has it"},
          {"metric", text(), unset(),
           "instead, a series or a formula, with one of the next seven keys"},
          {"mean_at_most", formula, unset(), "its mean is at most this"},
          {"mean_at_least", formula, unset(), "its mean is at least this"},
          {"at_most", formula, unset(), "it is at most this, always or with a `probability`"},
          {"at_least", formula, unset(), "it is at least this, likewise"},
          {"exponent_at_most", real(), unset(), "its mean grows at most as this power"},
          {"exponent_at_least", real(), unset(), "its mean grows at least as this power"},
          {"beats", text(), unset(), "its mean is better than this other learner's"},
          {"probability", share(), unset(), "1 - delta"},
          {"in", text(), unset(), "the power's base: step, the default, or a swept key"},
          {"margin", formula, unset(), "by how much it beats the other; by default 0"},
          {"steps", one_of({"all", "final"}), unset(),
           "by default all that are recorded if the bound uses `step`, and else the final one"},
          {"from", whole(0), unset(),
           "the first step that is tested; for an exponent, by default a tenth of the horizon"},
          {"range", list_of(formula), unset(),
           "[least, most] that the metric can be, where that is not built in"},
          {"method", one_of({"finite-sample", "normal"}), unset(),
           "for a mean; by default finite-sample where the range is known, but normal for `beats`"},
          {"control", either(flag(), text()), true,
           "a listed learner that should fail it; true for the family's own, false for none"},
          {"expect", one_of({verdict_names.begin(), verdict_names.end()}), "holds",
           "the verdict that passes"}};
}

std::vector<Parameter> checking_parameters() {
  return {{"false_alarm", share(), 0.01, "the chance that any true claim is called violated"},
          {"max_trials", whole(1, 100'000'000), unset(),
           "double the trials while a check is inconclusive, up to this many"}};
}

void resolve_checks(Parameters& scenario, std::string_view family, const Registry& registry) {
  for (Value& check : scenario.entry("check").list()) {
    std::vector<Parameter> declared = check_parameters();
    const Value* bound = check.find("bound");
    const Descriptor* theorem = bound != nullptr && bound->is<std::string>()
                                    ? &registry.find(Role::check, family, *bound).descriptor
                                    : nullptr;
    if (theorem != nullptr) std::ranges::copy(theorem->parameters, std::back_inserter(declared));
    check = resolve(check, declared);
    refuse_idle_keys(check);
    if (check["control"].is<std::string>()) learner_index(scenario, check["control"]);
    Value& learner = scenario.entry("learner").list()[learner_index(scenario, check["learner"])];
    for (const std::string& name :
         theorem == nullptr ? std::vector<std::string>{} : theorem->monitors) {
      Value::List& monitors = learner.entry("monitors").list();
      const Descriptor& watched = registry.find(Role::learner, family, learner["type"]).descriptor;
      if (std::ranges::count(monitors, name, &Value::text) == 0 &&
          registry.find(Role::monitor, family, name).descriptor.lacks_in(watched).empty())
        monitors.emplace_back(name);
    }
  }
}

Claim claim_of(const Parameters& check, const Point& point, std::span<const Series> offered,
               const Scenario& scenario) {
  const std::size_t learner = learner_index(point.settings, check["learner"]);
  Claim claim = check["bound"].given()
                    ? theorem_claim(check, point, point.entrants[learner], *scenario.registry)
                    : own_claim(check, point);
  if (!claim.unmet.empty()) return {.unmet = claim.unmet, .learner = learner};
  claim.learner = learner;
  if (check["method"].given()) claim.assume_normal = check["method"].text() == "normal";
  const Constants constants = constants_of(point, learner);
  if (claim.axis == "horizon" && scenario.whole["sweep"].find("horizon") == nullptr)
    std::tie(claim.axis, claim.every_step) = std::pair("step", true);
  if (!claim.axis.empty() && claim.axis != "step" &&
      (scenario.whole["sweep"].find(claim.axis) == nullptr || !constants.contains(claim.axis)))
    check["in"].expected("step, or a swept key whose values are numbers");
  settle_names(claim, check, offered, constants);
  return claim;
}

std::vector<std::string> series_used(const Claim& claim) {
  std::vector<std::string> used;
  for (const std::string* text : formulas_of(claim)) {
    std::ranges::copy_if(
        Formula(*text).names(), std::back_inserter(used),
        [&](const std::string& name) { return name != "step" && !claim.constants.contains(name); });
  }
  return used;
}

std::string describe_claim(const Parameters& check, const Claim& claim, const Scenario& scenario) {
  if (check["bound"].given())
    return scenario.registry->find(Role::check, scenario.family->name, check["bound"])
        .descriptor.summary;
  const char* relation = claim.at_most ? "at most" : "at least";
  const char* when = claim.every_step ? "at every recorded step" : "at the end";
  if (claim.rival)
    return fmt::format("The mean of {} beats {}'s by {}, {}.", claim.observed,
                       scenario.learners[*claim.rival], claim.bound, when);
  if (claim.kind == Kind::mean)
    return fmt::format("The mean of {} is {} {}, {}.", claim.observed, relation, claim.bound, when);
  if (claim.kind == Kind::exponent)
    return fmt::format("The mean of {} grows {} as {}^{}.", claim.observed, relation, claim.axis,
                       claim.bound);
  return fmt::format("{}, {} is {} {}, {}.",
                     claim.kind == Kind::always
                         ? "Always"
                         : fmt::format("With probability {}", check["probability"].real()),
                     claim.observed, relation, claim.bound, when);
}

}  // namespace askbench
