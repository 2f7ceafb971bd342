#include "scenarios/judge/checking.hpp"

#include <fmt/format.h>

#include "analysis/shell.hpp"
#include "analysis/statistics/terms.hpp"
#include "analysis/tables/summary.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/judge/stored_checks.hpp"

namespace askbench {
namespace {

/// The numbers of trials at which the checks may be judged.
std::vector<std::size_t> looks_of(const Parameters& whole) {
  if (whole["check"].list().empty()) whole["check"].expected("at least one [[check]]");
  std::vector looks{whole["trials"].count()};
  const Value& most = whole["checking"]["max_trials"];
  while (most.given() && looks.back() < most.count())
    looks.push_back(std::min(2 * looks.back(), most.count()));
  return looks;
}

double level_of(const Parameters& whole) {
  return whole["checking"]["false_alarm"].real() /
         static_cast<double>(looks_of(whole).size() * whole["check"].list().size());
}

CheckReport judge_all(const CheckList& list, const Results& results, const TraceCommand& trace) {
  const double level = level_of(list.scenario);
  CheckReport report{results.about("name"),
                     results.trials,
                     list.scenario["checking"]["false_alarm"].real(),
                     results.about("caveat"),
                     describe_failures(results),
                     fixed_data_note(results)};
  for (const auto& [keys, statement, claims] : list.checks) {
    const Value& subject = keys[keys["bound"].given() ? "bound" : "metric"];
    CheckResult result{
        (keys["name"].given() ? keys["name"] : subject).text(), results.learners[claims[0].learner],
        statement,
        static_cast<Verdict>(std::ranges::find(verdict_names, keys["expect"].text()) -
                             verdict_names.begin()),
        judge(results, claims, level)};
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
  scenario.whole.entry("check") = Value::List{};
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

/// Whether a claim says that a learner does well by one of the referee's scores.
bool bounds_performance(const Claim& claim, const Results& results) {
  const Results::Metric* metric = results.metric(claim.observed);
  return metric != nullptr && metric->series.writer == Writer::referee &&
         metric->series.better == (claim.at_most ? Better::lower : Better::higher);
}

/// Tries each performance bound that holds on a learner that should not meet it. Without
/// `playable`, it can try only those that are among the results.
void try_controls(const CheckList& list, const Results& results, const Scenario* playable,
                  CheckReport& report) {
  const Value::List& learners = list.scenario["learner"].list();
  const auto of_family = static_cast<std::size_t>(
      std::ranges::find(learners, list.control,
                        [](const Value& learner) { return learner["type"].text(); }) -
      learners.begin());
  for (std::size_t index = 0; index < report.checks.size(); ++index) {
    const Value& chosen = list.checks[index].keys["control"];
    const std::vector<Claim>& claims = list.checks[index].claims;
    const Claim& claim = claims[0];
    CheckResult& result = report.checks[index];
    const bool named = chosen.is<std::string>();
    const bool usual = !named && chosen.flag() && !list.control.empty() &&
                       of_family != claim.learner && bounds_performance(claim, results);
    if (result.finding.verdict != Verdict::holds || claim.rival || !(named || usual)) continue;
    const std::size_t listed = named ? results.require_learner(chosen.text()) : of_family;
    const bool stored =
        listed < learners.size() && (named || playable == nullptr ||
                                     playable->points[0].entrants[claim.learner].monitors.empty());
    result.control = stored ? results.learners[listed] : list.control;
    if (!stored && playable == nullptr) continue;
    const Results played = stored ? Results{} : play_control(*playable, claim.learner, claim);
    const Finding found = judge(results, claims, level_of(list.scenario),
                                stored ? StandIn{&results, listed} : StandIn{&played, 0});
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
  const std::vector<std::size_t> looks = looks_of(scenario.whole);
  for (std::size_t look = 0;; ++look) {
    const bool last = look + 1 == looks.size();
    if (!last && looks[look] < stored_trials) continue;
    scenario.trials = looks[look];
    const Results results = play(scenario);
    const CheckList list = checks_of(scenario);
    CheckReport report = judge_all(list, results, trace);
    const auto open = [](const CheckResult& check) {
      return check.finding.verdict == Verdict::inconclusive && check.finding.reason.empty();
    };
    if (!last && report.failures.empty() && std::ranges::any_of(report.checks, open)) continue;
    try_controls(list, results, &scenario, report);
    return report;
  }
}

CheckReport check_stored(const ScenarioSource& source, const Results& results,
                         const TraceCommand& trace, std::span<const std::string> settings) {
  const CheckList list = stored_checks(results, source, settings);
  CheckReport report = judge_all(list, results, trace);
  try_controls(list, results, nullptr, report);
  return report;
}

}  // namespace askbench
