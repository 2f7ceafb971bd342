#include "scenarios/judge/check_list.hpp"

#include <fmt/core.h>

#include "analysis/checks/formula.hpp"
#include "analysis/checks/trial_ends.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/parse/idle_keys.hpp"

namespace askbench {
namespace {

/// A betting interval needs a range, and a bound that is the same in every trial.
bool allows_betting(const Claim& claim) {
  const bool ranged = claim.rival ? !claim.least.empty() && !claim.most.empty()
                                  : !claim.least.empty() || !claim.most.empty();
  const auto is_fixed = [&](const std::string& name) {
    return name == "step" || claim.constants.contains(name);
  };
  return ranged && (!claim.strictest_bound.empty() ||
                    std::ranges::all_of(Formula(claim.bound).names(), is_fixed));
}

/// Whether something is so of a check at every point. Of a theorem that does not apply, nothing is.
bool at_every_point(const Check& check, const std::function<bool(const Claim&)>& holds) {
  return std::ranges::all_of(
      check.claims, [&](const Claim& claim) { return claim.unmet.empty() && holds(claim); });
}

void refuse_idle_keys_of(const Check& check) {
  const Parameters& keys = check.keys;
  if (at_every_point(check, [](const Claim& claim) { return !claim.every_step; }))
    refuse_as_idle(keys["from"], "only the final step is tested");
  if (at_every_point(check, [](const Claim& claim) {
        const auto most = claim.constants.find(most_steps_constant);
        return most != claim.constants.end() && static_cast<double>(claim.from_step) > most->second;
      }))
    refuse_as_idle(keys["from"], "no trial can reach that step");
  const Value& method = keys["method"];
  if (at_every_point(check, [](const Claim& claim) { return claim.kind != Claim::Kind::mean; }))
    refuse_as_idle(method, "the claim is not on a mean");
  if (method.given() && method.text() == "finite-sample" &&
      at_every_point(check, std::not_fn(allows_betting)))
    refuse_as_idle(method, "that test needs a `range`, and a bound that uses no series");
  if (const Value& control = keys["control"]; control.is<std::string>()) {
    if (keys["beats"].given()) refuse_as_idle(control, "`beats` is tried on no control");
    if (!keys["learner"].given() || keys["learner"].text() == control.text())
      refuse_as_idle(control, "that is the check's own learner");
  }
}

}  // namespace

CheckList checks_of(const Scenario& scenario) {
  CheckList list{scenario.whole, std::string(scenario.family->control)};
  for (const Parameters& keys : scenario.whole["check"].list()) {
    Check check{keys};
    for (const Point& point : scenario.points)
      check.claims.push_back(point.claims[list.checks.size()]);
    check.words = keys["bound"].given()
                      ? scenario.registry->find(Role::check, scenario.family->name, keys["bound"])
                            .descriptor.summary
                      : describe_claim(keys, check.claims[0]);
    list.checks.push_back(std::move(check));
  }
  return list;
}

void refuse_idle_check_keys(const CheckList& list) {
  std::ranges::for_each(list.checks, refuse_idle_keys_of);
  const Parameters& checking = list.scenario["checking"];
  const Value& most = checking["max_trials"];
  if (most.given() && most.count() <= list.scenario["trials"].count())
    refuse_as_idle(most, "`trials` is already as many");
  const auto is_exact = [](const Check& check) {
    return at_every_point(check,
                          [](const Claim& claim) { return claim.kind == Claim::Kind::always; });
  };
  if (!std::ranges::all_of(list.checks, is_exact)) return;
  const char* const reason = "no check is on a mean, a probability or an exponent";
  refuse_as_idle(most, reason);
  const Parameters defaults = resolve(Value::Table{}, checking_parameters());
  if (checking["false_alarm"].real() != defaults["false_alarm"].real())
    refuse_as_idle(checking["false_alarm"], reason);
}

}  // namespace askbench
