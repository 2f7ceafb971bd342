#include "scenarios/judge/check_keys.hpp"

#include <fmt/core.h>

#include "analysis/checks/verdict.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::array<CheckForm, 8> check_forms{{{"bound", Claim::Kind::always, true},
                                                {"mean_at_most", Claim::Kind::mean, true},
                                                {"mean_at_least", Claim::Kind::mean, false},
                                                {"at_most", Claim::Kind::always, true},
                                                {"at_least", Claim::Kind::always, false},
                                                {"exponent_at_most", Claim::Kind::exponent, true},
                                                {"exponent_at_least", Claim::Kind::exponent, false},
                                                {"beats", Claim::Kind::mean, false}}};

void refuse_misplaced_keys(const Parameters& check) {
  const CheckForm& form = form_of(check);
  const bool own = !check["bound"].given();
  for (const auto& [key, fits] : {std::pair{"metric", own},
                                  {"probability", own && form.kind == Claim::Kind::always},
                                  {"steps", own && form.kind != Claim::Kind::exponent},
                                  {"from", own},
                                  {"in", form.kind == Claim::Kind::exponent},
                                  {"margin", check["beats"].given()},
                                  {"better", check["beats"].given()},
                                  {"range", own && form.kind != Claim::Kind::exponent},
                                  {"method", form.kind == Claim::Kind::mean || !own}}) {
    if (check[key].given() && !fits)
      check[key].refuse(fmt::format("it does not go with `{}`", form.key));
  }
  if (own && !check["metric"].given()) check["metric"].expected("a series, or a formula");
}

}  // namespace

std::vector<Parameter> check_parameters() {
  using namespace types;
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
          {"better", one_of({"higher", "lower"}), unset(),
           "for `beats`, which way is better, where `metric` is a formula or does not declare it"},
          {"steps", one_of({"all", "final"}), unset(),
           "by default all that are recorded if the bound uses `step`, and else the final one"},
          {"from", whole(0), unset(),
           "the first step that is tested; for an exponent, by default a tenth of the last"},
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
  using namespace types;
  return {{"false_alarm", share(), 0.01, "the chance that any true claim is called violated"},
          {"max_trials", whole(1, 100'000'000), unset(),
           "double the trials while a check is inconclusive, up to this many"}};
}

const CheckForm& form_of(const Parameters& check) {
  const auto given = [&](const CheckForm& form) { return check[form.key].given(); };
  if (std::ranges::count_if(check_forms, given) != 1)
    check.refuse(
        "give exactly one of bound, mean_at_most, mean_at_least, at_most, at_least, "
        "exponent_at_most, exponent_at_least and beats");
  return *std::ranges::find_if(check_forms, given);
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

Parameters resolve_check(const Value& check, std::span<const Parameter> more,
                         const Parameters& scenario) {
  std::vector<Parameter> declared = check_parameters();
  std::ranges::copy(more, std::back_inserter(declared));
  Parameters resolved = resolve(check, declared);
  refuse_misplaced_keys(resolved);
  if (resolved["control"].is<std::string>()) learner_index(scenario, resolved["control"]);
  return resolved;
}

void resolve_checks(Parameters& scenario, std::string_view family, const Registry& registry) {
  for (Value& check : scenario.entry("check").list()) {
    const Value* bound = check.find("bound");
    const Descriptor* theorem = bound != nullptr && bound->is<std::string>()
                                    ? &registry.find(Role::check, family, *bound).descriptor
                                    : nullptr;
    check = resolve_check(
        check, theorem == nullptr ? std::vector<Parameter>{} : theorem->parameters, scenario);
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

}  // namespace askbench
