#include "analysis/checks/verdict.hpp"

#include <fmt/core.h>

#include <map>

#include "analysis/checks/claim_sides.hpp"
#include "analysis/statistics/statistics.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Values = std::vector<double>;

/// A wrong `violated` at any one test makes the verdict wrong, so those share the level. A wrong
/// `holds` needs every test to agree, so each has all of it.
struct Levels {
  double refuting;
  double confirming;
};

/// Equal sides can round apart.
bool exceeds(double value, double bound) {
  return value > bound + 1e-9 * std::abs(bound) && value > bound;
}

double nearness(double observed, double bound) {
  if (observed == bound) return 0;
  return std::isfinite(bound) && bound != 0 ? (observed - bound) / std::abs(bound)
                                            : observed - bound;
}

/// A finding at one test, whose interval and estimate of trials are worked out only if it is shown.
struct Candidate {
  Finding finding;
  double closeness = -HUGE_VAL;
  std::function<void(Finding&)> finish{};

  bool operator<(const Candidate& other) const {
    return std::tie(finding.verdict, closeness) < std::tie(other.finding.verdict, other.closeness);
  }
};

double trials_to_settle(std::size_t trials, const std::function<bool(double copies)>& settled) {
  for (int power = 1; power <= 200; ++power) {
    const double copies = std::pow(1.08, power);
    if (settled(copies)) return std::ceil((copies - 1) * static_cast<double>(trials));
  }
  return std::nan("");
}

/// A test that a mean is above 0: by betting if the values are known to be at least `least`.
struct Side {
  Values values;
  double least;
  double level;

  bool bounded() const { return std::isfinite(least); }
  Values raised() const {
    Values above = values;
    for (double& value : above) value = std::max(0.0, value - least);
    return above;
  }
  double floor(double copies = 1) const {
    return bounded() ? least + betting_floor(raised(), level, copies)
                     : skew_floor(values, level, copies);
  }
  bool shown(double copies = 1) const {
    return bounded() ? betting_exceeds(raised(), -least, level, copies) : floor(copies) > 0;
  }
};

Values minus(Values left, const Values& right) {
  std::ranges::transform(left, right, left.begin(), std::minus{});
  return left;
}

/// The value that all these have; NaN if they differ.
double common(const Values& values) {
  return std::ranges::count(values, values[0]) == std::ssize(values) ? values[0] : std::nan("");
}

/// Decides between two sides: that the mean is past the bound, and that it is short of it.
Candidate test_mean(Side past, Side within, double observed, double bound, double sign) {
  Candidate candidate{
      {.verdict = Verdict::inconclusive, .bound = sign * bound, .observed = sign * observed},
      nearness(observed, bound)};
  const bool over = observed > bound;
  if ((over ? past : within).shown())
    candidate.finding.verdict = over ? Verdict::violated : Verdict::holds;
  candidate.finish = [=, past = std::move(past), within = std::move(within)](Finding& finding) {
    const Side& deciding = over ? past : within;
    finding.method = deciding.bounded()
                         ? "a betting interval, valid for any distribution in the metric's range"
                         : "Student's interval, widened for skew";
    const double lowest = observed + past.floor() - estimate_mean(past.values).mean;
    std::tie(finding.low, finding.high) =
        std::minmax({sign * lowest, sign * (bound - within.floor())});
    if (finding.verdict != Verdict::inconclusive) return;
    finding.more_trials =
        trials_to_settle(past.values.size(), [&](double copies) { return deciding.shown(copies); });
    if (!deciding.bounded() && !std::isfinite(deciding.floor()))
      finding.reason =
          "the trials are all alike, which says nothing of their spread; an exact claim takes "
          "`at_most` or `at_least`";
  };
  return candidate;
}

bool is_vacuous(const Sides& sides, std::size_t step) {
  return std::ranges::equal(sides.worst[step], sides.bound[step], [](double worst, double bound) {
    return bound == HUGE_VAL ||
           (!std::isnan(worst) && !std::isnan(bound) && !exceeds(worst, bound));
  });
}

Candidate judge_mean(const Claim& claim, const Sides& sides, Levels levels) {
  std::optional<Candidate> worst;
  for (std::size_t step = 0; step < sides.steps.size(); ++step) {
    const Values& observed = sides.observed[step];
    const double mean = estimate_mean(observed).mean;
    const double bound = estimate_mean(sides.bound[step]).mean;
    Candidate candidate{{.bound = sides.sign * bound, .observed = sides.sign * mean},
                        static_cast<double>(step)};
    if (!is_vacuous(sides, step)) {
      const double fixed = claim.strictest_bound.empty() && !claim.assume_normal
                               ? common(sides.bound[step])
                               : std::nan("");
      const double strictest =
          claim.strictest_bound.empty() || claim.assume_normal ? fixed : sides.strictest[step][0];
      candidate = test_mean(
          {minus(observed, sides.lenient[step]), common(sides.best[step]) - fixed, levels.refuting},
          {minus(sides.bound[step], observed), strictest - common(sides.worst[step]),
           levels.confirming},
          mean, bound, sides.sign);
      if (mean > bound)
        candidate.finding.bound = sides.sign * estimate_mean(sides.lenient[step]).mean;
    }
    const Values gaps = minus(observed, sides.bound[step]);
    const auto trial = static_cast<std::size_t>(std::ranges::max_element(gaps) - gaps.begin());
    Finding& finding = candidate.finding;
    std::tie(finding.step, finding.witness) = std::pair(sides.steps[step], trial);
    finding.witness_observed = sides.sign * observed[trial];
    finding.witness_bound = sides.sign * sides.bound[step][trial];
    if (!worst || *worst < candidate) worst = std::move(candidate);
  }
  return worst.value_or(Candidate{});
}

/// The trials that are surely past the bound at some step, and those that may be.
struct Breaches {
  std::size_t sure = 0;
  std::size_t possible = 0;
  Candidate nearest{};
};

Breaches count_breaches(const Sides& sides) {
  Breaches found;
  std::vector<Item> steps = first_items(sides.steps.size());
  std::erase_if(steps, [&](Item step) { return is_vacuous(sides, step); });
  found.nearest.finding.verdict = steps.empty() ? Verdict::vacuous : Verdict::holds;
  if (steps.empty()) steps.push_back(static_cast<Item>(sides.steps.size() - 1));
  for (std::size_t trial = 0; trial < sides.observed[0].size(); ++trial) {
    const auto past = [&](const Grid& bound) {
      return std::ranges::any_of(steps, [&](Item step) {
        return exceeds(sides.observed[step][trial], bound[step][trial]);
      });
    };
    const bool sure = past(sides.lenient);
    found.sure += sure ? 1 : 0;
    found.possible += past(sides.bound) ? 1 : 0;
    for (const Item step : steps) {
      const double bound = (sure ? sides.lenient : sides.bound)[step][trial];
      const double closeness = nearness(sides.observed[step][trial], bound);
      if (!(closeness > found.nearest.closeness) || (found.sure > 0 && !sure)) continue;
      Finding& finding = found.nearest.finding;
      std::tie(found.nearest.closeness, finding.step, finding.witness) =
          std::tuple(closeness, sides.steps[step], trial);
      finding.observed = finding.witness_observed = sides.sign * sides.observed[step][trial];
      finding.bound = finding.witness_bound = sides.sign * bound;
    }
  }
  return found;
}

Candidate judge_always(const Sides& sides) {
  Breaches breaches = count_breaches(sides);
  Finding& finding = breaches.nearest.finding;
  finding.method = "the worst of the trials";
  if (breaches.sure > 0) {
    finding.verdict = Verdict::violated;
    finding.reason =
        fmt::format("{} of {} trials break it", breaches.sure, sides.observed[0].size());
  } else if (breaches.possible > 0) {
    finding.verdict = Verdict::inconclusive;
    finding.reason = "the bound is not known exactly enough";
  }
  return breaches.nearest;
}

Candidate judge_chance(const Claim& claim, const Sides& sides, Levels levels) {
  Breaches breaches = count_breaches(sides);
  Finding& finding = breaches.nearest.finding;
  const std::size_t trials = sides.observed[0].size();
  const auto low = [&](double copies) {
    return binomial_floor(breaches.sure, trials, levels.refuting, copies);
  };
  const auto high = [&](double copies) {
    return 1 - binomial_floor(
                   trials - breaches.possible - std::min(sides.gaps, trials - breaches.possible),
                   trials, levels.confirming, copies);
  };
  finding.method = "the share of trials that break it, with an exact binomial interval";
  finding.bound = claim.allowed_share;
  finding.observed = static_cast<double>(breaches.possible) / static_cast<double>(trials);
  std::tie(finding.low, finding.high) = std::pair(low(1), high(1));
  if (claim.allowed_share >= 1) finding.verdict = Verdict::vacuous;
  if (finding.verdict == Verdict::vacuous) return breaches.nearest;
  if (finding.low > finding.bound) {
    finding.verdict = Verdict::violated;
  } else if (finding.high > finding.bound) {
    finding.verdict = Verdict::inconclusive;
    finding.more_trials = trials_to_settle(trials, [&](double copies) {
      return low(copies) > finding.bound || high(copies) <= finding.bound;
    });
  }
  return breaches.nearest;
}

/// The least-squares slope of ln(mean) on ln(x). Each trial's influence on it is linear to first
/// order, so its interval is that of a mean (the delta method).
Candidate judge_exponent(const Values& places, const Grid& rows, double bound, double sign,
                         Levels levels) {
  Values logs = places;
  for (double& each : logs) each = std::log(each);
  const Estimate spread = estimate_mean(logs);
  const auto not_applicable = [](const char* reason) {
    return Candidate{{.verdict = Verdict::not_applicable, .reason = reason}};
  };
  if (!(spread.deviation > 0))
    return not_applicable("it needs two or more positive values of its axis");
  double slope = 0;
  Values influences(rows[0].size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight =
        sign * (logs[i] - spread.mean) /
        (spread.deviation * spread.deviation * static_cast<double>(logs.size() - 1));
    const double mean = estimate_mean(rows[i]).mean;
    if (!(sign * mean > 0))
      return not_applicable("it needs a mean above 0 wherever the exponent is measured");
    slope += weight * std::log(sign * mean);
    for (std::size_t trial = 0; trial < influences.size(); ++trial)
      influences[trial] += weight * (rows[i][trial] / mean - 1);
  }
  // Curves that differ only by a factor have one slope, and what is left of their influence is
  // rounding.
  for (double& influence : influences)
    influence = (std::abs(influence) < 1e-12 ? 0 : influence) + slope - bound;
  return test_mean({influences, std::nan(""), levels.refuting},
                   {minus(Values(influences.size()), influences), std::nan(""), levels.confirming},
                   slope, bound, sign);
}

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

Candidate judge_group(const Results& results, std::span<const Claim> claims,
                      std::span<const std::size_t> points, Levels levels, StandIn stand_in) {
  const Claim& claim = claims[points[0]];
  std::optional<Sides> last;
  std::size_t gaps = 0;
  Values places;
  Grid rows;
  for (const std::size_t point : points) {
    const Sides& sides = last.emplace(results, claims[point], point, stand_in);
    if (!sides.unmet.empty()) return {{.verdict = Verdict::not_applicable, .reason = sides.unmet}};
    gaps += sides.gaps;
    for (std::size_t step = 0; claim.kind == Claim::Kind::exponent && step < sides.steps.size();
         ++step) {
      places.push_back(claim.axis == "step" ? static_cast<double>(sides.steps[step])
                                            : claims[point].constants.at(claim.axis));
      rows.push_back(sides.observed[step]);
    }
  }
  if (!last) return {};
  Candidate candidate;
  if (claim.kind == Claim::Kind::always) candidate = judge_always(*last);
  if (claim.kind == Claim::Kind::chance) candidate = judge_chance(claim, *last, levels);
  if (claim.kind == Claim::Kind::mean && gaps == 0) candidate = judge_mean(claim, *last, levels);
  if (claim.kind == Claim::Kind::exponent && gaps == 0) {
    candidate = judge_exponent(places, rows, last->bound.back()[0], last->sign, levels);
    candidate.finding.step = last->steps.back();
  }
  if (gaps > 0 && candidate.finding.verdict != Verdict::violated) {
    candidate.closeness = HUGE_VAL;
    candidate.finding.verdict = Verdict::inconclusive;
    candidate.finding.more_trials = std::nan("");
    candidate.finding.reason =
        fmt::format("{} trials failed, are missing, or have no value for it", gaps);
  }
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
                 ? tested_checkpoints(results, claims[points[0]], points[0]).size()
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
