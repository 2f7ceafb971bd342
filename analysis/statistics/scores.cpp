#include "analysis/statistics/scores.hpp"

#include <algorithm>
#include <optional>

#include "analysis/statistics/statistics.hpp"

namespace askbench {
namespace {

/// What decides a learner's rank, in order. Less is better.
struct RankKey {
  double unfinished_share;
  bool waited;
  double mean_loss;

  friend auto operator<=>(const RankKey&, const RankKey&) = default;
};

std::optional<RankKey> rank_key(const TrialScores& scores, double sign, double worst_loss) {
  std::vector<double> losses;
  for (const TrialScore& score : scores) {
    if (score.scored()) losses.push_back(sign * score.value);
    if (score.unfinished()) losses.push_back(worst_loss);
  }
  if (losses.empty()) return std::nullopt;
  const double mean = estimate_mean(losses).mean;
  return RankKey{static_cast<double>(count_unfinished(scores)) / static_cast<double>(losses.size()),
                 std::ranges::any_of(scores, &TrialScore::waited),
                 std::isnan(mean) ? HUGE_VAL : mean};
}

}  // namespace

bool measures_spending(const Series& series) {
  return series.writer == Writer::engine && series.accrual == Accrual::total;
}

bool needs_equal_rounds(const Series& series) {
  return series.flattered_by_stopping() && !measures_spending(series);
}

TrialScore score_trial(const Results& results, const Results::Metric& metric, const Cell& cell,
                       const Usage& usage, std::size_t checkpoint) {
  using enum TrialScore::Kind;
  const Status status = results.status(cell);
  if (status == Status::missing || !metric.recorded_by(cell.learner)) return {absent};
  if (status == Status::failed) return {failed};
  const auto steps = results.steps_at(cell.point);
  const auto step = static_cast<double>(steps[checkpoint]);
  TrialScore score{scored, metric.row(cell)[checkpoint], std::min(usage.steps, step),
                   status == Status::done, usage.waits > 0};
  const bool got_there = step <= usage.steps && steps[checkpoint] < steps.back();
  const bool goal = metric.series.accrual == Accrual::goal;
  // What a trial does after it has reached a goal cannot change when it did.
  if (goal && !std::isnan(score.value)) return score;
  if (askbench::forfeited(status) && !got_there) {
    score.kind = forfeited;
  } else if (std::isnan(score.value)) {
    score.kind = goal ? goal_missed : undefined;
  }
  return score;
}

TrialScores final_scores(const Results& results, const Results::Metric& metric, std::size_t point,
                         std::size_t learner) {
  TrialScores scores;
  for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial)
    scores.push_back(
        score_trial(results, metric, cell, results.usage(cell), results.checkpoints - 1));
  return scores;
}

void hold_against_rivals(const Series& series, std::span<TrialScores> learners) {
  using enum TrialScore::Kind;
  if (learners.empty()) return;
  const std::size_t trials = std::ranges::min_element(learners, {}, &TrialScores::size)->size();
  for (std::size_t trial = 0; trial < trials; ++trial) {
    bool any_scored = false;
    double most_rounds = 0;
    for (const TrialScores& scores : learners) {
      if (!scores[trial].scored()) continue;
      any_scored = true;
      most_rounds = std::fmax(most_rounds, scores[trial].rounds);
    }
    for (TrialScores& scores : learners) {
      TrialScore& score = scores[trial];
      if (score.kind == undefined && any_scored) score.kind = outscored;
      // Where stopping is a fair move, an average over the rounds until then is a fair score.
      const bool fair_average = score.stopped_fairly && series.accrual == Accrual::mean;
      if (score.scored() && needs_equal_rounds(series) && !fair_average &&
          score.rounds < most_rounds)
        score.kind = fewer_rounds;
    }
  }
}

std::vector<double> scored_values(const TrialScores& scores) {
  std::vector<double> values(scores.size());
  std::ranges::transform(scores, values.begin(), [](const TrialScore& score) {
    return score.scored() ? score.value : std::nan("");
  });
  return values;
}

std::size_t count_unfinished(const TrialScores& scores) {
  return static_cast<std::size_t>(std::ranges::count_if(scores, &TrialScore::unfinished));
}

std::vector<double> rank_learners(const Series& series, std::vector<TrialScores> learners,
                                  bool higher_is_better) {
  hold_against_rivals(series, learners);
  const double sign = higher_is_better ? -1 : 1;
  double worst_loss = -HUGE_VAL;
  for (const TrialScores& scores : learners) {
    for (const double value : scored_values(scores))
      worst_loss = std::fmax(worst_loss, sign * value);
  }
  std::vector<std::optional<RankKey>> keys;
  keys.reserve(learners.size());
  for (const TrialScores& scores : learners) keys.push_back(rank_key(scores, sign, worst_loss));
  std::vector<double> ranks(keys.size(), std::nan(""));
  for (std::size_t learner = 0; learner < keys.size(); ++learner) {
    const std::optional<RankKey>& own = keys[learner];
    if (!own) continue;
    const auto ahead = std::ranges::count_if(keys, [&](auto& key) { return key && key < own; });
    ranks[learner] =
        static_cast<double>(ahead) + static_cast<double>(std::ranges::count(keys, own) + 1) / 2;
  }
  return ranks;
}

}  // namespace askbench
