#include "analysis/statistics/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analysis/statistics/paired.hpp"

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

bool describes(const Series& series, const TrialScore& score) {
  using enum TrialScore::Kind;
  if (score.kind != quit && score.kind != stalled)
    return score.scored() || score.kind == fewer_rounds;
  const bool fact = series.writer == Writer::engine || series.writer == Writer::labelers ||
                    series.writer == Writer::monitor;
  return !std::isnan(score.value) && (fact || !series.flattered_by_stopping());
}

/// Marks the trials in which `own` played fewer rounds than a rival. `rounds` are those of the
/// scored trials, and NaN for the others.
void mark_fewer_rounds(const Series& series, TrialScores& own, std::span<const double> rounds,
                       std::span<const double> rival_rounds) {
  const bool systematic = systematic_gap(rounds, rival_rounds) < 0;
  for (std::size_t trial = 0; trial < std::min(rounds.size(), rival_rounds.size()); ++trial) {
    // Where stopping is a fair move, an average over the rounds until then is a fair score.
    const bool counts = own[trial].stopped_fairly ? series.accrual != Accrual::mean : systematic;
    if (counts && rounds[trial] < rival_rounds[trial])
      own[trial].kind = TrialScore::Kind::fewer_rounds;
  }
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
  return score_trial(results, metric, cell, usage, checkpoint, metric.row(cell));
}

TrialScore score_trial(const Results& results, const Results::Metric& metric, const Cell& cell,
                       const Usage& usage, std::size_t checkpoint, std::span<const double> row) {
  using enum TrialScore::Kind;
  const Status status = results.status(cell);
  if (status == Status::missing || !metric.recorded_by(cell.learner)) return {absent};
  if (status == Status::failed) return {failed};
  const auto steps = results.steps_at(cell.point);
  const auto step = static_cast<double>(steps[checkpoint]);
  TrialScore score{scored, row[checkpoint], std::min(usage.steps, step), status == Status::done,
                   usage.waits > 0};
  const bool got_there = step <= usage.steps && steps[checkpoint] < steps.back();
  const bool goal = metric.series.accrual == Accrual::goal;
  // What a trial does after it has reached a goal cannot change when it did.
  if (goal && !std::isnan(score.value)) return score;
  if (forfeited(status) && !got_there) {
    score.kind = status == Status::quit ? quit : stalled;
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
  std::vector<std::vector<double>> rounds;
  std::vector<bool> anyone_scored;
  for (const TrialScores& scores : learners) {
    std::vector<double>& played = rounds.emplace_back(scores.size(), std::nan(""));
    anyone_scored.resize(std::max(anyone_scored.size(), scores.size()));
    for (std::size_t trial = 0; trial < scores.size(); ++trial) {
      if (!scores[trial].scored()) continue;
      played[trial] = scores[trial].rounds;
      anyone_scored[trial] = true;
    }
  }
  for (std::size_t learner = 0; learner < learners.size(); ++learner) {
    TrialScores& own = learners[learner];
    for (std::size_t trial = 0; trial < own.size(); ++trial) {
      if (own[trial].kind == undefined && anyone_scored[trial]) own[trial].kind = outscored;
    }
    if (!needs_equal_rounds(series)) continue;
    for (const std::vector<double>& rival_rounds : rounds) {
      if (rival_rounds != rounds[learner])
        mark_fewer_rounds(series, own, rounds[learner], rival_rounds);
    }
  }
}

bool Describer::add(const Series& series, const TrialScore& score) {
  if (!describes(series, score)) {
    left_out_ += score.unfinished() ? 1 : 0;
    return false;
  }
  values_.push_back(score.value);
  total_rounds_ += score.rounds;
  return true;
}

Description Describer::description() const {
  return {estimate_mean(values_), left_out_,
          values_.empty() ? std::nan("") : total_rounds_ / static_cast<double>(values_.size())};
}

Description describe_scores(const Series& series, const TrialScores& scores) {
  Describer describer;
  for (const TrialScore& score : scores) describer.add(series, score);
  return describer.description();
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

std::string name_unfinished(const TrialScores& scores) {
  using enum TrialScore::Kind;
  std::vector<std::string> counts;
  for (const auto& [kind, words] : {std::pair{failed, "failed"},
                                    {quit, "quit"},
                                    {stalled, "stalled"},
                                    {goal_missed, "missed the goal"},
                                    {fewer_rounds, "played fewer rounds"},
                                    {outscored, "had no value"}}) {
    if (const auto count = std::ranges::count(scores, kind, &TrialScore::kind); count > 0)
      counts.push_back(fmt::format("{} {}", count, words));
  }
  return fmt::to_string(fmt::join(counts, ", "));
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
