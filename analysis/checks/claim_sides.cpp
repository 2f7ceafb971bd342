#include "analysis/checks/claim_sides.hpp"

#include <fmt/format.h>

#include "analysis/checks/formula.hpp"
#include "analysis/checks/trial_ends.hpp"
#include "analysis/statistics/scores.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

/// Parsing costs more than judging a hundred trials does, and each point and look has the same few
/// formulas. The result is valid until the next call.
Formula& parsed_formula(const std::string& text) {
  constexpr std::size_t most_kept = 64;
  thread_local std::map<std::string, Formula> kept;
  if (kept.size() == most_kept && !kept.contains(text)) kept.clear();
  return kept.try_emplace(text, text).first->second;
}

/// Works out formulas on the trials of `subject`. A series that those lack is read from the trials
/// of `fallback`.
struct Evaluator {
  const Claim& claim;
  const TrialEnds& subject;
  const TrialEnds& fallback;
  std::span<const std::size_t> checkpoints;

  struct Source {
    const Results::Metric* metric = nullptr;
    const TrialEnds* ends = nullptr;
  };

  Source source_of(const std::string& name) const {
    if (name == "step" || claim.constants.contains(name)) return {};
    const Results::Metric* metric = subject.results().metric(name);
    if (metric != nullptr && metric->recorded_by(subject.cell(0).learner))
      return {metric, &subject};
    return {&fallback.results().require_metric(name), &fallback};
  }

  Grid operator()(const std::string& text, double sign = 1) const {
    const std::size_t trials = subject.results().trials;
    Grid grid(checkpoints.size(), std::vector(trials, std::nan("")));
    if (text.empty()) return grid;
    Formula& formula = parsed_formula(text);
    std::vector<Source> sources;
    for (const std::string& name : formula.names()) {
      const auto constant = claim.constants.find(name);
      if (constant != claim.constants.end()) formula.arguments()[sources.size()] = constant->second;
      sources.push_back(source_of(name));
    }
    for (std::size_t trial = 0; trial < trials; ++trial) {
      for (std::size_t i = 0; i < checkpoints.size(); ++i) {
        if (load(formula, sources, trial, checkpoints[i])) grid[i][trial] = sign * formula();
      }
    }
    return grid;
  }

  /// Returns whether every series has a value; max() and comparisons would hide one that has none.
  bool load(Formula& formula, std::span<const Source> sources, std::size_t trial,
            std::size_t checkpoint) const {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      double& argument = formula.arguments()[i];
      if (const auto [metric, ends] = sources[i]; metric != nullptr) {
        const TrialScore score = score_trial(ends->results(), *metric, ends->cell(trial),
                                             ends->usage(trial), checkpoint);
        argument = score.scored() ? score.value : std::nan("");
      } else if (formula.names()[i] == "step") {
        argument = subject.step(trial, checkpoint);
      }
      if (std::isnan(argument)) return false;
    }
    return true;
  }
};

Grid grid_difference(Grid left, const Grid& right) {
  for (std::size_t i = 0; i < left.size(); ++i)
    std::ranges::transform(left[i], right[i], left[i].begin(), std::minus{});
  return left;
}

TrialEnds subject_of(const Results& results, const Claim& claim, std::size_t point,
                     StandIn stand_in) {
  return stand_in.results == nullptr
             ? TrialEnds(results, {point, claim.learner}, claim)
             : TrialEnds(*stand_in.results, {point, stand_in.learner}, claim);
}

std::vector<std::size_t> checkpoints_within(const TrialEnds& ends, const Claim& claim) {
  const auto steps = ends.results().steps_at(ends.cell(0).point);
  const auto [nearest, farthest] = ends.last_steps();
  // A slope is fitted only to the steps that every trial reached.
  const bool sloped = claim.kind == Claim::Kind::exponent && claim.every_step;
  const double end = sloped ? nearest : farthest;
  const double from =
      sloped && claim.from_step == 0 ? std::floor(end / 10) : static_cast<double>(claim.from_step);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; claim.every_step && i < steps.size(); ++i) {
    const auto step = static_cast<double>(steps[i]);
    if (from <= step && step <= end && step < farthest) chosen.push_back(i);
  }
  if (end == farthest || chosen.empty()) chosen.push_back(steps.size() - 1);
  return chosen;
}

/// Counts the trials of one learner that keep a claim from holding, by cause.
class FaultTally {
 public:
  explicit FaultTally(const TrialEnds& ends) : ends_(ends) {}

  void add(const char* cause) { ++counts_[cause]; }

  /// Adds a trial if it was left unfinished, and returns whether it was.
  bool add_unfinished(std::size_t trial) {
    const Status status = ends_.status(trial);
    if (has_values(status) && !forfeited(status)) return false;
    ++counts_[status == Status::missing ? "are missing" : name_of(status)];
    return true;
  }

  std::string text() const {
    if (counts_.empty()) return "";
    std::vector<std::string> parts;
    parts.reserve(counts_.size());
    for (const auto& [cause, count] : counts_) parts.push_back(fmt::format("{} {}", count, cause));
    const Results& results = ends_.results();
    return fmt::format("of the {} trials of \"{}\", {}", results.trials,
                       results.learners[ends_.cell(0).learner], fmt::join(parts, " and "));
  }

 private:
  const TrialEnds& ends_;
  std::map<std::string_view, std::size_t> counts_;
};

bool lacks_value(const Grid& grid, std::size_t trial) {
  return std::ranges::any_of(grid, [&](const auto& row) { return std::isnan(row[trial]); });
}

void forget_trial(Grid& grid, std::size_t trial) {
  for (std::vector<double>& row : grid) row[trial] = std::nan("");
}

/// The recorded series that a formula uses.
std::vector<const Results::Metric*> metrics_in(const std::string& text, const Results& results) {
  if (const Results::Metric* plain = results.metric(text)) return {plain};
  std::vector<const Results::Metric*> metrics;
  for (const std::string& name : parsed_formula(text).names()) {
    if (const Results::Metric* metric = results.metric(name)) metrics.push_back(metric);
  }
  return metrics;
}

const char* cause_of_no_value(const Claim& claim, const Results& results) {
  const bool goal = std::ranges::any_of(
      metrics_in(claim.observed, results),
      [](const Results::Metric* metric) { return metric->series.accrual == Accrual::goal; });
  return goal ? "missed the goal" : "have no value for it";
}

void refuse_out_of_range(const Sides& sides, const Claim& claim) {
  for (std::size_t i = 0; i < sides.steps.size(); ++i) {
    for (std::size_t trial = 0; trial < sides.observed[i].size(); ++trial) {
      const double value = sides.observed[i][trial];
      const double slack = 1e-9 * std::abs(value) + 1e-12;
      if (value > sides.worst[i][trial] + slack || value < sides.best[i][trial] - slack) {
        throw InputError(
            fmt::format("{} is {} at step {} of trial {}, outside the range that the check assumes",
                        claim.observed, sides.sign * value, sides.reached[i][trial], trial));
      }
    }
  }
}

/// A trial with no final value can still be seen to break an upper limit: if it had missed a goal
/// by then, or if it forfeited with a total that can only rise.
void add_sure_breaches(Sides& sides, const Claim& claim, const TrialEnds& ends) {
  const Results& results = ends.results();
  const Results::Metric* metric = results.metric(claim.observed);
  if (metric == nullptr || !claim.at_most || claim.rival ||
      (claim.kind != Claim::Kind::always && claim.kind != Claim::Kind::chance))
    return;
  const Accrual accrual = metric->series.accrual;
  const auto steps = results.steps_at(ends.cell(0).point);
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    double& observed = sides.observed.back()[trial];
    if (!std::isnan(observed) || !has_values(ends.status(trial))) continue;
    const double played = ends.usage(trial).steps;
    if (accrual == Accrual::goal && sides.lenient.back()[trial] <= played) {
      observed = HUGE_VAL;
      sides.reached.back()[trial] = played;
    }
    const auto passed = static_cast<std::size_t>(std::ranges::count_if(
        steps, [&](std::int64_t step) { return static_cast<double>(step) <= played; }));
    if (accrual == Accrual::total && claim.least == "0" && forfeited(ends.status(trial)) &&
        passed > 0) {
      observed = metric->row(ends.cell(trial))[passed - 1];
      sides.reached.back()[trial] = static_cast<double>(steps[passed - 1]);
    }
  }
}

/// Leaves out the trials that a budget ended before the claim begins, and says what is wrong with
/// the subject's trials.
std::string own_faults(Sides& sides, const Claim& claim, const TrialEnds& ends) {
  const Results& results = ends.results();
  const auto horizon = static_cast<double>(results.steps_at(ends.cell(0).point).back());
  const char* const no_value = cause_of_no_value(claim, results);
  FaultTally tally(ends);
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    if (ends.usage(trial).waits > 0) tally.add("kept rounds waiting");
    if (tally.add_unfinished(trial)) continue;
    const double last = ends.step(trial, results.checkpoints - 1);
    if (last < horizon && last < static_cast<double>(claim.from_step)) {
      forget_trial(sides.observed, trial);
      tally.add("ended before the step `from`");
    } else if (std::isnan(last) && claim.kind == Claim::Kind::exponent) {
      forget_trial(sides.observed, trial);
      tally.add("ended at a step that was not stored");
    } else if (lacks_value(claim.rival ? sides.own : sides.observed, trial)) {
      tally.add(no_value);
    } else if (lacks_value(sides.bound, trial)) {
      tally.add("have no value for its bound");
    }
  }
  return tally.text();
}

/// Leaves out the trials in which either learner is spared some rounds, and says what is wrong with
/// the rival's trials.
std::string rival_faults(Sides& sides, const Claim& claim, const TrialEnds& rival) {
  const Results& results = rival.results();
  const Cell group = rival.cell(0);
  std::vector<bool> uneven(results.trials);
  for (const Results::Metric* metric : metrics_in(claim.observed, results)) {
    std::array scores{final_scores(results, *metric, group.point, claim.learner),
                      final_scores(results, *metric, group.point, group.learner)};
    hold_against_rivals(metric->series, scores);
    for (const TrialScores& each : scores) {
      for (std::size_t trial = 0; trial < results.trials; ++trial)
        uneven[trial] = uneven[trial] || each[trial].kind == TrialScore::Kind::fewer_rounds;
    }
  }
  const char* const no_value = cause_of_no_value(claim, results);
  FaultTally tally(rival);
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    if (tally.add_unfinished(trial)) continue;
    if (uneven[trial]) {
      forget_trial(sides.observed, trial);
      tally.add("had more or fewer rounds than the other learner's");
    } else if (lacks_value(sides.rival, trial)) {
      tally.add(no_value);
    }
  }
  return tally.text();
}

std::string failed_premise(const Claim& claim, const TrialEnds& ends) {
  const std::array last{ends.results().checkpoints - 1};
  for (const auto& [formula, failure] : claim.premises) {
    const std::vector<double> values = Evaluator{claim, ends, ends, last}(formula)[0];
    for (std::size_t trial = 0; trial < values.size(); ++trial) {
      const Status status = ends.status(trial);
      if (has_values(status) && !forfeited(status) && !(std::abs(values[trial]) > 0))
        return failure;
    }
  }
  return "";
}

}  // namespace

std::vector<std::size_t> tested_checkpoints(const Results& results, const Claim& claim,
                                            std::size_t point, StandIn stand_in) {
  return checkpoints_within(subject_of(results, claim, point, stand_in), claim);
}

Sides::Sides(const Results& results, const Claim& claim, std::size_t point, StandIn stand_in)
    : sign(claim.at_most ? 1 : -1) {
  const TrialEnds claimant(results, {point, claim.learner}, claim);
  const TrialEnds subject = subject_of(results, claim, point, stand_in);
  const std::vector<std::size_t> checkpoints = checkpoints_within(subject, claim);
  const auto farthest = static_cast<std::int64_t>(subject.last_steps().second);
  for (const std::size_t checkpoint : checkpoints) {
    steps.push_back(std::min(results.steps_at(point)[checkpoint], farthest));
    std::vector<double>& row = reached.emplace_back(results.trials);
    for (std::size_t trial = 0; trial < row.size(); ++trial)
      row[trial] = subject.step(trial, checkpoint);
  }
  const Evaluator evaluate{claim, subject, claimant, checkpoints};
  observed = evaluate(claim.observed, sign);
  best = evaluate(claim.at_most ? claim.least : claim.most, sign);
  worst = evaluate(claim.at_most ? claim.most : claim.least, sign);
  bound = evaluate(claim.bound, sign);
  lenient = claim.lenient_bound.empty() ? bound : evaluate(claim.lenient_bound, sign);
  strictest = evaluate(claim.strictest_bound, sign);
  const bool on_loss = std::ranges::any_of(
      metrics_in(claim.observed, results),
      [](const Results::Metric* metric) { return is_accumulating_loss(metric->series); });
  if (on_loss && !claim.higher_is_better) most_loss = evaluate(claim.most);
  std::string others;
  if (claim.rival) {
    const TrialEnds other(results, {point, *claim.rival}, claim);
    const Evaluator of_rival{claim, other, other, checkpoints};
    own = observed;
    rival = of_rival(claim.observed, sign);
    const Grid rival_best = of_rival(claim.most, sign);
    const Grid rival_worst = of_rival(claim.least, sign);
    const auto lead = [&](const Grid& ours, const Grid& theirs) {
      return claim.higher_is_better ? grid_difference(ours, theirs) : grid_difference(theirs, ours);
    };
    observed = lead(own, rival);
    std::tie(best, worst) = std::pair(lead(best, rival_worst), lead(worst, rival_best));
    if (!claim.higher_is_better) std::swap(best, worst);
    others = rival_faults(*this, claim, other);
  }
  faults = own_faults(*this, claim, subject);
  faults += (faults.empty() || others.empty() ? "" : "; ") + others;
  refuse_out_of_range(*this, claim);
  add_sure_breaches(*this, claim, subject);
  unmet = failed_premise(claim, claimant);
}

RareLosses Sides::rare_losses(const Grid& values, std::size_t step) const {
  if (most_loss.empty()) return {};
  std::vector<double> losses = values[step];
  for (double& loss : losses) loss *= sign;
  return {losses, static_cast<double>(steps[step]), estimate_present(most_loss[step]).mean};
}

}  // namespace askbench
