#include "scenarios/judge/checking.hpp"

#include <fmt/format.h>

#include "analysis/shell.hpp"
#include "analysis/tables/summary.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/run/tuning.hpp"

namespace askbench {
namespace {

/// The numbers of trials at which the checks may be judged.
std::vector<std::size_t> looks_of(const Scenario& scenario) {
  const Parameters& whole = scenario.whole;
  if (whole["check"].list().empty()) whole["check"].expected("at least one [[check]]");
  std::vector looks{whole["trials"].count()};
  const Value& most = whole["checking"]["max_trials"];
  while (most.given() && looks.back() < most.count())
    looks.push_back(std::min(2 * looks.back(), most.count()));
  return looks;
}

std::vector<Claim> claims_of(const Scenario& scenario, std::size_t check) {
  std::vector<Claim> claims(scenario.points.size());
  std::ranges::transform(scenario.points, claims.begin(),
                         [&](const Point& point) { return point.claims[check]; });
  return claims;
}

double level_of(const Scenario& scenario) {
  return scenario.whole["checking"]["false_alarm"].real() /
         static_cast<double>(looks_of(scenario).size() * scenario.whole["check"].list().size());
}

CheckReport judge_all(const Scenario& scenario, const Results& results, const TraceCommand& trace) {
  CheckReport report{scenario.name, results.trials,
                     scenario.whole["checking"]["false_alarm"].real(), results.about("caveat"),
                     describe_failures(results)};
  for (const Parameters& check : scenario.whole["check"].list()) {
    const std::vector<Claim> claims = claims_of(scenario, report.checks.size());
    const Value& subject = check[check["bound"].given() ? "bound" : "metric"];
    CheckResult result{
        (check["name"].given() ? check["name"] : subject).text(),
        scenario.learners[claims[0].learner], describe_claim(check, claims[0], scenario),
        static_cast<Verdict>(std::ranges::find(verdict_names, check["expect"].text()) -
                             verdict_names.begin()),
        judge(results, claims, level_of(scenario))};
    result.place = results.describe_point(result.finding.point);
    if (result.finding.verdict == Verdict::violated) {
      TraceCommand words = trace;
      words.insert(words.end(), {"--learner", result.learner, "--trial",
                                 fmt::to_string(result.finding.witness.value_or(0))});
      if (results.points > 1)
        words.insert(words.end(), {"--point", fmt::to_string(result.finding.point)});
      result.replay = shell_words(words);
    }
    report.checks.push_back(std::move(result));
  }
  return report;
}

/// The family's control in a learner's place. It takes that learner's parameters and those of its
/// monitors that need no probe, so that a bound which depends on the plays is worked out from its
/// own.
Results play_control(Scenario scenario, std::size_t learner, const Claim& claim) {
  const Component& control = scenario.registry->find(Role::learner, scenario.family->name,
                                                     std::string(scenario.family->control));
  const std::vector<std::string> used = series_used(claim);
  scenario.learners = {control.descriptor.name};
  for (Point& point : scenario.points) {
    Entrant entrant = point.entrants[learner];
    const std::vector<Series> own = own_series(entrant);
    entrant.learner = &control;
    std::erase_if(entrant.monitors, [](const Component* monitor) {
      return monitor->descriptor.has(Capability::probed);
    });
    const std::vector<Series> kept = own_series(entrant);
    std::erase_if(point.rules.series, [&](const Series& series) {
      return std::ranges::count(used, series.name) == 0 ||
             std::ranges::count(own, series.name, &Series::name) >
                 std::ranges::count(kept, series.name, &Series::name);
    });
    point.entrants = {std::move(entrant)};
  }
  Progress progress;
  return run_in_memory(scenario, progress);
}

/// Tries each performance bound that holds on a learner that should not meet it.
void try_controls(const Scenario& scenario, const Results& results, bool may_play,
                  CheckReport& report) {
  for (std::size_t index = 0; index < report.checks.size(); ++index) {
    const Value& chosen = scenario.whole["check"].list()[index]["control"];
    const std::vector<Claim> claims = claims_of(scenario, index);
    const Claim& claim = claims[0];
    CheckResult& result = report.checks[index];
    if (result.finding.verdict != Verdict::holds || claim.rival ||
        (chosen.is<bool>() && !chosen.flag()))
      continue;
    const std::vector<Entrant>& entrants = scenario.points[0].entrants;
    auto listed = std::ranges::find(entrants, scenario.family->control,
                                    [](const Entrant& each) -> std::string_view {
                                      return each.learner->descriptor.name;
                                    }) -
                  entrants.begin();
    if (chosen.is<std::string>()) {
      listed = std::ranges::find(scenario.learners, chosen.text()) - scenario.learners.begin();
    } else if (const auto metric =
                   std::ranges::find(scenario.family->metrics, claim.observed, &Series::name);
               metric == scenario.family->metrics.end() ||
               claim.at_most == higher_is_better(*metric) ||
               std::cmp_equal(listed, claim.learner)) {
      continue;
    }
    const bool stored = listed < std::ssize(entrants) && (chosen.is<std::string>() || !may_play ||
                                                          entrants[claim.learner].monitors.empty());
    result.control = stored ? scenario.learners[static_cast<std::size_t>(listed)]
                            : std::string(scenario.family->control);
    if (!stored && !may_play) continue;
    const Results played = stored ? Results{} : play_control(scenario, claim.learner, claim);
    const Finding found =
        judge(results, claims, level_of(scenario),
              stored ? StandIn{&results, static_cast<std::size_t>(listed)} : StandIn{&played, 0});
    const bool within = claim.at_most || claim.kind == Claim::Kind::chance
                            ? found.observed <= found.bound
                            : found.observed >= found.bound;
    result.control_passes = found.verdict == Verdict::holds || found.verdict == Verdict::vacuous ||
                            (found.verdict == Verdict::inconclusive && within);
  }
}

}  // namespace

CheckReport run_checks(Scenario& scenario, const Player& play, const TraceCommand& trace,
                       std::size_t stored_trials) {
  const std::vector<std::size_t> looks = looks_of(scenario);
  for (std::size_t look = 0;; ++look) {
    const bool last = look + 1 == looks.size();
    if (!last && looks[look] < stored_trials) continue;
    scenario.trials = looks[look];
    const Results results = play(scenario);
    CheckReport report = judge_all(scenario, results, trace);
    const auto open = [](const CheckResult& check) {
      return check.finding.verdict == Verdict::inconclusive && check.finding.reason.empty();
    };
    if (!last && report.failures.empty() && std::ranges::any_of(report.checks, open)) continue;
    try_controls(scenario, results, true, report);
    return report;
  }
}

CheckReport check_stored(Scenario& scenario, const Results& results, const TraceCommand& trace) {
  if (needs_tuning(scenario)) restore_tuning(scenario, results.tuned);
  if (results.learners != scenario.learners || results.points != scenario.points.size())
    scenario.whole.refuse("these are not the results of the scenario that the file holds");
  CheckReport report = judge_all(scenario, results, trace);
  try_controls(scenario, results, false, report);
  return report;
}

}  // namespace askbench
