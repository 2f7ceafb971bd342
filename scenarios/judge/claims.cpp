#include "scenarios/judge/claims.hpp"

#include <fmt/format.h>

#include "analysis/checks/formula.hpp"
#include "analysis/checks/trial_ends.hpp"
#include "oracles/labelers/labeler_settings.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

void add_numbers(const Value& value, const std::string& key, Constants& constants) {
  if (const auto number = number_in(value)) constants[key] = *number;
  if (value.is<Value::Table>()) {
    for (const auto& [name, entry] : value.table())
      add_numbers(entry, fmt::format("{}.{}", key, name), constants);
  }
}

/// Lets `learner.KEY` stand for `learner.NAME.KEY`.
Constants with_own_learner(const Constants& constants, const std::string& name) {
  Constants more = constants;
  const std::string prefix = fmt::format("learner.{}.", name);
  for (const auto& [key, number] : constants) {
    if (key.starts_with(prefix)) more["learner." + key.substr(prefix.size())] = number;
  }
  return more;
}

Claim own_claim(const Parameters& check, const Parameters& scenario) {
  const CheckForm& form = form_of(check);
  Claim claim{.kind = form.kind, .observed = check["metric"].text(), .at_most = form.at_most};
  const Value& bound = check["beats"].given() ? check["margin"] : check[form.key];
  claim.bound = bound.given() ? to_label(bound) : "0";
  if (check["beats"].given()) {
    claim.rival = learner_index(scenario, check["beats"]);
    if (claim.rival == learner_index(scenario, check["learner"]))
      check["beats"].expected("another learner");
    claim.assume_normal = true;
  }
  if (check["probability"].given()) {
    claim.kind = Claim::Kind::chance;
    claim.allowed_share = 1 - check["probability"].real();
  }
  const bool stepwise = std::ranges::count(Formula(claim.bound, bound).names(), "step") > 0;
  claim.every_step =
      check["steps"].given() ? check["steps"].text() == "all" : stepwise || check["from"].given();
  if (form.kind == Claim::Kind::exponent) {
    claim.axis = check["in"].given() ? check["in"].text() : "step";
    claim.every_step = claim.axis == "step";
  }
  if (check["from"].given()) claim.from_step = std::max<std::size_t>(check["from"].count(), 1);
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
    const auto usable = [&](const std::string& text) {
      return !text.empty() &&
             std::ranges::all_of(Formula(text).names(), [&](const std::string& name) {
               return name == "step" || constants.contains(name);
             });
    };
    if (claim.least.empty() && usable(series->least)) claim.least = series->least;
    if (claim.most.empty() && usable(series->most)) claim.most = series->most;
  }
  for (const std::string& name : {claim.axis, std::string(most_steps_constant)}) {
    if (constants.contains(name)) claim.constants[name] = constants.at(name);
  }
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

/// For `beats`, the direction is the series' own or the one that the check states.
void settle_direction(Claim& claim, const Parameters& check, std::span<const Series> offered) {
  const auto series = std::ranges::find(offered, claim.observed, &Series::name);
  const Value& stated = check["better"];
  if (series != offered.end() && series->better != Better::neither) {
    const std::string_view declared = better_names.at(static_cast<std::size_t>(series->better));
    if (stated.given() && stated.text() != declared)
      stated.refuse(fmt::format("{} declares that {} is better", series->name, declared));
    claim.higher_is_better = series->better == Better::higher;
  } else if (stated.given()) {
    claim.higher_is_better = stated.text() == "higher";
  } else {
    claim.unmet = fmt::format(
        R"(it needs better = "higher" or "lower", as {} does not declare which is better)",
        printable(claim.observed));
    // A scenario from before the key existed must still run.
    if (!is_stored(check["metric"])) check["beats"].refuse(claim.unmet);
  }
}

}  // namespace

Constants numbers_in(const Parameters& settings) {
  Constants constants;
  for (const char* key : {"horizon", "oracle", "labelers", "budget"}) {
    if (const Value* value = settings.find(key)) add_numbers(*value, key, constants);
  }
  if (const Value* changes = settings.find("change")) {
    for (std::size_t i = 0; i < changes->list().size(); ++i)
      add_numbers(changes->list()[i], fmt::format("change.{}", i), constants);
  }
  for (const Value& learner : settings["learner"].list()) {
    const std::string key = "learner." + learner["name"].text();
    add_numbers(learner, key, constants);
    // The claim is made again once these have been chosen.
    if (const Value* tune = learner.find("tune"); tune != nullptr && tune->given()) {
      for (const auto& [name, candidates] : tune->table())
        constants.try_emplace(fmt::format("{}.{}", key, name), std::nan(""));
    }
  }
  return constants;
}

Constants constants_at(const Point& point) {
  Constants constants = numbers_in(point.settings);
  constants["items"] = static_cast<double>(point.outline.items);
  constants["horizon"] = static_cast<double>(point.rules.horizon);
  constants[most_steps_constant] = static_cast<double>(
      point.outline.offers(Trait::stream) ? point.rules.horizon : point.rules.affordable);
  constants.insert(point.outline.constants.begin(), point.outline.constants.end());
  return constants;
}

Claim theorem_claim(const Parameters& check, const Point& point, const Registry& registry) {
  const Entrant& entrant = point.entrants[learner_index(point.settings, check["learner"])];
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

Claim complete_claim(const Parameters& check, std::optional<Claim> theorem,
                     const Parameters& scenario, std::span<const Series> offered,
                     const Constants& constants) {
  const std::size_t learner = learner_index(scenario, check["learner"]);
  Claim claim = theorem ? *std::move(theorem) : own_claim(check, scenario);
  if (!claim.unmet.empty()) return {.unmet = claim.unmet, .learner = learner};
  claim.learner = learner;
  if (check["method"].given()) claim.assume_normal = check["method"].text() == "normal";
  const Constants known =
      with_own_learner(constants, scenario["learner"].list()[learner]["name"].text());
  const Value* sweep = scenario.find("sweep");
  const bool swept = sweep != nullptr && sweep->find(claim.axis) != nullptr;
  if (claim.axis == "horizon" && !swept)
    std::tie(claim.axis, claim.every_step) = std::pair("step", true);
  if (!claim.axis.empty() && claim.axis != "step" && (!swept || !known.contains(claim.axis)))
    check["in"].expected("step, or a swept key whose values are numbers");
  settle_names(claim, check, offered, known);
  if (check["beats"].given()) settle_direction(claim, check, offered);
  return claim;
}

Claim claim_of(const Parameters& check, const Point& point, std::span<const Series> offered,
               const Scenario& scenario) {
  std::optional<Claim> theorem;
  if (check["bound"].given()) theorem = theorem_claim(check, point, *scenario.registry);
  return complete_claim(check, std::move(theorem), scenario.whole, offered, constants_at(point));
}

bool is_stored(const Value& value) {
  return value.origin().document && value.origin().document->stored;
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

std::string describe_claim(const Parameters& check, const Claim& claim) {
  const char* relation = claim.at_most ? "at most" : "at least";
  const char* when = claim.every_step ? "at every recorded step" : "at the end";
  if (claim.rival)
    return fmt::format("The mean of {} beats {}'s by {}, {}.", claim.observed,
                       check["beats"].text(), claim.bound, when);
  if (claim.kind == Claim::Kind::mean)
    return fmt::format("The mean of {} is {} {}, {}.", claim.observed, relation, claim.bound, when);
  if (claim.kind == Claim::Kind::exponent)
    return fmt::format("The mean of {} grows {} as {}^{}.", claim.observed, relation, claim.axis,
                       claim.bound);
  return fmt::format("{}, {} is {} {}, {}.",
                     claim.kind == Claim::Kind::always
                         ? "Always"
                         : fmt::format("With probability {}", check["probability"].real()),
                     claim.observed, relation, claim.bound, when);
}

}  // namespace askbench
