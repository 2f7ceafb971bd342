#include "analysis/checks/verdict.hpp"

#include <fmt/core.h>

#include <map>

#include "analysis/checks/claim_tests.hpp"
#include "analysis/statistics/statistics.hpp"
#include "analysis/statistics/terms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The points that are judged together: each alone, or all that differ only in an exponent's axis.
std::vector<std::vector<std::size_t>> point_groups(const Results& results, const Claim& claim) {
  const auto axis = std::ranges::find(results.sweep, claim.axis, &SweptKey::key);
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t point = 0; point < results.points; ++point) {
    std::string key = axis == results.sweep.end() ? std::to_string(point) : "";
    for (const SweptKey& swept : results.sweep)
      key += swept.key == claim.axis ? "" : to_toml(swept.values[point]) + '\n';
    const auto [place, fresh] = places.try_emplace(key, groups.size());
    if (fresh) groups.emplace_back();
    groups[place->second].push_back(point);
  }
  return groups;
}

/// Where the values at one tested checkpoint lie on an exponent's axis.
double place_on_axis(const Claim& claim, const Sides& sides, std::size_t step) {
  if (claim.axis == "step" || claim.axis == "horizon")
    return estimate_mean(sides.reached[step]).mean;
  return claim.constants.at(claim.axis);
}

/// A finding that stands in for any but a violation. It has no interval, which could only mislead.
Candidate undecided(const Candidate& candidate, std::string reason) {
  return {{.verdict = Verdict::inconclusive,
           .reason = std::move(reason),
           .bound = candidate.finding.bound,
           .step = candidate.finding.step},
          HUGE_VAL};
}

/// Says on what terms a learner met its rival. A lead counts only if it was not bought with more
/// labels, batches or time.
void weigh_terms(const Results& results, const Claim& claim, const Cell& rival,
                 Candidate& candidate) {
  // Whatever is compared, all that was spent counts, unless the series is itself a goal.
  const Results::Metric* metric = results.metric(claim.observed);
  const bool goal = metric != nullptr && metric->series.accrual == Accrual::goal;
  const TermsGap gap =
      compare_terms(Terms(results, rival.point, claim.learner),
                    Terms(results, rival.point, rival.learner), goal ? metric->series : Series{});
  if (gap.first_used_more && candidate.finding.verdict != Verdict::violated) {
    candidate =
        undecided(candidate, "it used more than its rival, so no lead would make it better");
  }
  candidate.finding.terms =
      gap.text.empty()
          ? "on equal terms"
          : fmt::format("on unequal terms{}: {}",
                        gap.first_used_more ? "" : ", of which none favours it", gap.text);
}

Candidate judge_group(const Results& results, std::span<const Claim> claims,
                      std::span<const std::size_t> points, Levels levels, StandIn stand_in) {
  const Claim& claim = claims[points[0]];
  const bool sloped = claim.kind == Claim::Kind::exponent;
  std::optional<Sides> last;
  std::string faults;
  std::vector<AxisSample> samples;
  for (const std::size_t point : points) {
    const Sides& sides = last.emplace(results, claims[point], point, stand_in);
    if (!sides.unmet.empty()) return {{.verdict = Verdict::not_applicable, .reason = sides.unmet}};
    if (faults.empty()) faults = sides.faults;
    for (std::size_t step = 0; sloped && step < sides.steps.size(); ++step) {
      samples.push_back({place_on_axis(claims[point], sides, step), sides.observed[step],
                         sides.rare_losses(sides.observed, step)});
    }
  }
  if (!last) return {};
  Candidate candidate;
  if (claim.kind == Claim::Kind::always) candidate = judge_always(*last, levels);
  if (claim.kind == Claim::Kind::chance) candidate = judge_chance(claim, *last, levels);
  if (claim.kind == Claim::Kind::mean) candidate = judge_mean(claim, *last, levels);
  if (sloped && faults.empty()) {
    candidate = judge_exponent(samples, last->bound.back()[0], last->sign, levels);
    candidate.finding.step = last->steps.back();
  }
  if (faults.empty()) {
    if (claim.rival) weigh_terms(results, claim, {points.back(), *claim.rival}, candidate);
    return candidate;
  }
  if (candidate.finding.verdict != Verdict::violated) return undecided(candidate, faults);
  std::string& reason = candidate.finding.reason;
  reason += (reason.empty() ? "" : "; ") + faults;
  return candidate;
}

}  // namespace

Finding judge(const Results& results, std::span<const Claim> claims, double level,
              StandIn stand_in) {
  for (std::size_t point = 0; point < claims.size(); ++point) {
    if (!claims[point].unmet.empty())
      return {.verdict = Verdict::not_applicable, .reason = claims[point].unmet, .point = point};
  }
  const auto groups = point_groups(results, claims[0]);
  std::size_t tests = 0;
  for (const auto& points : groups)
    tests += claims[0].kind == Claim::Kind::mean
                 ? tested_checkpoints(results, claims[points[0]], points[0], stand_in).size()
                 : 1;
  std::optional<Candidate> worst;
  for (const auto& points : groups) {
    Candidate candidate =
        judge_group(results, claims, points, {level / static_cast<double>(tests), level}, stand_in);
    candidate.finding.point = points.back();
    if (!worst || *worst < candidate) worst = std::move(candidate);
  }
  Candidate shown = worst.value_or(Candidate{});
  if (shown.finish) shown.finish(shown.finding);
  if (shown.finding.verdict == Verdict::vacuous) shown.finding.reason = "any policy would pass";
  return shown.finding;
}

}  // namespace askbench
