#include "analysis/checks/claim_tests.hpp"

#include <fmt/core.h>

#include "analysis/statistics/statistics.hpp"

namespace askbench {
namespace {

using Values = std::vector<double>;

constexpr const char* inexact_bound = "the bound is not known exactly enough";

/// Whether a value is above a bound by more than rounding could make it.
bool exceeds(double value, double bound) {
  return value > bound + 1e-9 * std::abs(bound) && value > bound;
}

/// How far past its bound a value is, relative to the bound where that is possible.
double nearness(double observed, double bound) {
  if (observed == bound) return 0;
  return std::isfinite(bound) && bound != 0 ? (observed - bound) / std::abs(bound)
                                            : observed - bound;
}

/// How many more trials like these would settle a claim, to within 8%; NaN if millions of times as
/// many would not.
double trials_to_settle(std::size_t trials, const std::function<bool(double copies)>& settled) {
  std::array<double, 200> multiples{};
  double multiple = 1;
  for (double& each : multiples) each = multiple *= 1.08;
  const auto enough = std::ranges::partition_point(multiples, std::not_fn(settled));
  if (enough == multiples.end()) return std::nan("");
  return std::ceil((*enough - 1) * static_cast<double>(trials));
}

/// A test that a mean is above 0: by betting if the values are known to be at least `least`.
struct Side {
  Values values;
  double least;
  double level;
  double own_deviation = HUGE_VAL;  ///< As for `skew_floor`.
  /// How far rare losses that the sample lacks could lower the mean. Betting needs no such help.
  std::function<double(double level, double copies)> unseen = [](double, double) { return 0.0; };

  bool bounded() const { return std::isfinite(least); }
  Values raised() const {
    Values above = values;
    for (double& value : above) value = std::max(0.0, value - least);
    return above;
  }
  double floor(double copies = 1) const {
    return bounded() ? least + betting_floor(raised(), level, copies)
                     : skew_floor(values, level, copies, own_deviation) - unseen(level, copies);
  }
  bool shown(double copies = 1) const {
    return bounded() ? betting_exceeds(raised(), -least, level, copies) : floor(copies) > 0;
  }
};

Values minus(Values left, const Values& right) {
  std::ranges::transform(left, right, left.begin(), std::minus{});
  return left;
}

/// The value that all of these share; NaN if they differ.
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
    finding.method = "Student's interval, widened for skew";
    if (deciding.unseen(deciding.level, 1) > 0) finding.method += " and for rare large losses";
    if (deciding.bounded())
      finding.method = "a betting interval, valid for any distribution in the metric's range";
    const double lenient = observed - estimate_mean(past.values).mean;
    // A betting limit is found by bisection, which may leave it a hair short of a verdict.
    const auto gap = [&](const Side& side, Verdict shown) {
      return finding.verdict == shown ? std::max(side.floor(), 0.0) : side.floor();
    };
    std::tie(finding.low, finding.high) =
        std::minmax({sign * (lenient + gap(past, Verdict::violated)),
                     sign * (bound - gap(within, Verdict::holds))});
    if (finding.verdict != Verdict::inconclusive) return;
    finding.more_trials =
        trials_to_settle(past.values.size(), [&](double copies) { return deciding.shown(copies); });
    if (!deciding.bounded() && !(estimate_mean(deciding.values).deviation > 0))
      finding.reason =
          "the trials are all alike, which says nothing of their spread; an exact claim takes "
          "`at_most` or `at_least`";
  };
  return candidate;
}

/// Whether even the worst possible value would meet the bound at a step, in every trial.
bool is_vacuous(const Sides& sides, std::size_t step) {
  return std::ranges::equal(sides.worst[step], sides.bound[step], [](double worst, double bound) {
    return bound == HUGE_VAL ||
           (!std::isnan(worst) && !std::isnan(bound) && !exceeds(worst, bound));
  });
}

bool all_known(const Values& values) {
  return std::ranges::none_of(values, [](double value) { return std::isnan(value); });
}

Candidate mean_at_step(const Claim& claim, const Sides& sides, std::size_t step, Levels levels) {
  const Values& observed = sides.observed[step];
  const double mean = estimate_mean(observed).mean;
  const double bound = estimate_mean(sides.bound[step]).mean;
  if (is_vacuous(sides, step))
    return {{.bound = sides.sign * bound, .observed = sides.sign * mean},
            static_cast<double>(step)};
  const bool may_bet = !claim.assume_normal;
  const double fixed =
      may_bet && claim.strictest_bound.empty() ? common(sides.bound[step]) : std::nan("");
  const double strictest =
      may_bet && !claim.strictest_bound.empty() ? common(sides.strictest[step]) : fixed;
  const auto deviation = [&](const Grid& grid) {
    return grid.empty() ? HUGE_VAL : estimate_mean(grid[step]).deviation;
  };
  Side past{minus(observed, sides.lenient[step]), common(sides.best[step]) - fixed, levels.refuting,
            deviation(sides.rival)};
  Side within{minus(sides.bound[step], observed), strictest - common(sides.worst[step]),
              levels.confirming, deviation(sides.own)};
  // Rare trials can only raise a loss, so they cast doubt only on a finding that it is low.
  const auto expose = [&](Side& side, const Grid& losses) {
    if (!side.bounded())
      side.unseen = std::bind_front(&RareLosses::allowance, sides.rare_losses(losses, step));
  };
  if (claim.rival) {
    expose(within, sides.own);
    expose(past, sides.rival);
  } else {
    expose(claim.at_most ? within : past, sides.observed);
  }
  Candidate candidate = test_mean(std::move(past), std::move(within), mean, bound, sides.sign);
  if (const double lenient = estimate_mean(sides.lenient[step]).mean; mean > lenient) {
    candidate.finding.bound = sides.sign * lenient;
  } else if (mean > bound) {
    candidate.finding.reason = inexact_bound;
  }
  return candidate;
}

std::int64_t step_of(const Sides& sides, std::size_t step, std::size_t trial) {
  const double reached = sides.reached[step][trial];
  return std::isnan(reached) ? sides.steps[step] : static_cast<std::int64_t>(reached);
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
          std::tuple(closeness, step_of(sides, step, trial), trial);
      finding.observed = finding.witness_observed = sides.sign * sides.observed[step][trial];
      finding.bound = finding.witness_bound = sides.sign * bound;
    }
  }
  return found;
}

/// How much the logarithm of a mean falls without one of its values, times the number of the
/// others. `ratio` is that value over the mean.
double influence_on_log(double ratio, std::size_t count) {
  // A value that is the whole sum would have an infinite influence.
  constexpr double largest_fall = 0.999;
  const double others = std::max(1.0, static_cast<double>(count) - 1);
  return -others * std::log1p(-std::min((ratio - 1) / others, largest_fall));
}

/// One place's part in a slope, which is `weight` times the logarithm of `mean`.
struct SlopeTerm {
  double weight;
  double mean;
  RareLosses rare;
};

/// How far rare losses would move a slope in one direction, if they were added at every place.
auto slope_allowance(const std::vector<SlopeTerm>& terms, double direction) {
  return [=](double level, double copies) {
    double shift = 0;
    for (const auto& [weight, mean, rare] : terms)
      shift += weight * std::log1p(rare.allowance(level, copies) / mean);
    return std::max(0.0, direction * shift);
  };
}

}  // namespace

Candidate judge_mean(const Claim& claim, const Sides& sides, Levels levels) {
  std::optional<Candidate> worst;
  for (std::size_t step = 0; step < sides.steps.size(); ++step) {
    const Values gaps = minus(sides.observed[step], sides.bound[step]);
    if (!all_known(gaps)) continue;
    Candidate candidate = mean_at_step(claim, sides, step, levels);
    const auto trial = static_cast<std::size_t>(std::ranges::max_element(gaps) - gaps.begin());
    Finding& finding = candidate.finding;
    std::tie(finding.step, finding.witness) = std::pair(step_of(sides, step, trial), trial);
    finding.witness_observed = sides.sign * sides.observed[step][trial];
    finding.witness_bound = sides.sign * sides.bound[step][trial];
    if (!worst || *worst < candidate) worst = std::move(candidate);
  }
  return worst.value_or(Candidate{});
}

Candidate judge_always(const Sides& sides, Levels levels) {
  Breaches breaches = count_breaches(sides);
  Finding& finding = breaches.nearest.finding;
  finding.method = "the worst of the trials";
  if (breaches.sure > 0) {
    finding.verdict = Verdict::violated;
    finding.reason =
        fmt::format("{} of {} trials break it", breaches.sure, sides.observed[0].size());
  } else if (breaches.possible > 0) {
    finding.verdict = Verdict::inconclusive;
    finding.reason = inexact_bound;
  } else if (finding.verdict == Verdict::holds) {
    const std::size_t trials = sides.observed[0].size();
    finding.method += fmt::format(", which shows that at most {:.2g}% of further trials break it",
                                  100 * (1 - binomial_floor(trials, trials, levels.confirming)));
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
    return 1 - binomial_floor(trials - breaches.possible, trials, levels.confirming, copies);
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

// The slope's interval is that of the mean of the trials' influences on it (the jackknife).
Candidate judge_exponent(std::span<const AxisSample> samples, double bound, double sign,
                         Levels levels) {
  Values logs;
  for (const AxisSample& sample : samples) logs.push_back(std::log(sample.place));
  const Estimate spread = estimate_mean(logs);
  const auto not_applicable = [](const char* reason) {
    return Candidate{{.verdict = Verdict::not_applicable, .reason = reason}};
  };
  if (!(spread.deviation > 0))
    return not_applicable("it needs two or more positive values of its axis that trials reached");
  double slope = 0;
  Values influences(samples[0].values.size());
  std::vector<SlopeTerm> terms;
  // Every learner's first rounds are unsteady, so it is judged at the far end of the axis.
  const double relative_error =
      std::ranges::max_element(samples, {}, &AxisSample::place)->rare.relative_error;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Values& values = samples[i].values;
    const double weight =
        sign * (logs[i] - spread.mean) /
        (spread.deviation * spread.deviation * static_cast<double>(logs.size() - 1));
    const double mean = estimate_mean(values).mean;
    if (!(sign * mean > 0))
      return not_applicable("it needs a mean above 0 wherever the exponent is measured");
    slope += weight * std::log(sign * mean);
    terms.push_back({weight, sign * mean, samples[i].rare});
    terms.back().rare.relative_error = relative_error;
    for (std::size_t trial = 0; trial < influences.size(); ++trial)
      influences[trial] += weight * influence_on_log(values[trial] / mean, values.size());
  }
  // Curves that differ only by a factor have one slope, and what is left of their influence is
  // rounding.
  for (double& influence : influences) influence = std::abs(influence) < 1e-12 ? 0 : influence;
  const double offset = slope - bound - estimate_mean(influences).mean;
  for (double& influence : influences) influence += offset;
  return test_mean(
      {influences, std::nan(""), levels.refuting, HUGE_VAL, slope_allowance(terms, -1)},
      {minus(Values(influences.size()), influences), std::nan(""), levels.confirming, HUGE_VAL,
       slope_allowance(terms, 1)},
      slope, bound, sign);
}

}  // namespace askbench
