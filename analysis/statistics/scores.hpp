#pragma once

// How a trial's value may be judged, and how learners are ranked by it. Everything that prefers one
// learner to another goes through here, so that no learner gains by leaving a trial unfinished.

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "analysis/statistics/statistics.hpp"

namespace askbench {

/// One trial's value of one series at one place on its curve.
struct TrialScore {
  enum class Kind : std::uint8_t {
    scored,
    absent,     ///< The trial has not been played, or the learner does not record the series.
    undefined,  ///< The trial got there, but the series had no value.
    // Each of the rest counts as worse than any value.
    failed,
    quit,          ///< Before it got there.
    stalled,       ///< Likewise.
    goal_missed,   ///< The series is a goal that had not been reached.
    fewer_rounds,  ///< A rival played more rounds, and the series gains by playing fewer.
    outscored,     ///< The series had no value, but a rival's had.
  };

  Kind kind = Kind::absent;
  /// As recorded, whatever the kind. An unfinished trial may hold one that was carried forward.
  double value = std::nan("");
  double rounds = std::nan("");  ///< The rounds that the value covers; NaN if that is not known.
  bool stopped_fairly = false;   ///< Whether the trial's status is `done`.
  bool waited = false;           ///< Whether the learner kept a round waiting in this trial.

  bool scored() const { return kind == Kind::scored; }
  bool unfinished() const { return kind >= Kind::failed; }
};

/// One learner's scores at one sweep point, by trial.
using TrialScores = std::vector<TrialScore>;

/// Whether a series counts what a trial used up, as `cost` does, rather than how well it chose.
bool measures_spending(const Series& series);
/// Whether a series is a score that can be compared only over equally many rounds.
bool needs_equal_rounds(const Series& series);

/// A trial by itself. `usage` is `results.usage(cell)`.
TrialScore score_trial(const Results& results, const Results::Metric& metric, const Cell& cell,
                       const Usage& usage, std::size_t checkpoint);
/// The same from the trial's row of the metric, which saves reading it for each checkpoint.
TrialScore score_trial(const Results& results, const Results::Metric& metric, const Cell& cell,
                       const Usage& usage, std::size_t checkpoint, std::span<const double> row);
/// Each trial of a learner by itself, at its end.
TrialScores final_scores(const Results& results, const Results::Metric& metric, std::size_t point,
                         std::size_t learner);

/// Sets each trial beside the same trial of the rivals, and marks those that fall short of one. A
/// budget of cost or time may cut now one learner and now another a little sooner. Such trials are
/// not marked unless the same learner falls short more than chance explains.
void hold_against_rivals(const Series& series, std::span<TrialScores> learners);

/// A mean that describes a learner. Unlike a judgement, it keeps what a trial had spent or found
/// when it quit or stalled, but no loss at steps that the trial never reached.
struct Description {
  Estimate estimate{};
  /// The unfinished trials that it leaves out. Unless there are none, it is only the survivors'
  /// mean.
  std::size_t left_out = 0;
  double rounds = std::nan("");  ///< The mean number of rounds that its values cover.
};

/// Builds a description trial by trial.
class Describer {
 public:
  /// Returns whether the score belongs in the mean.
  bool add(const Series& series, const TrialScore& score);
  Description description() const;

 private:
  std::vector<double> values_;
  std::size_t left_out_ = 0;
  double total_rounds_ = 0;
};

Description describe_scores(const Series& series, const TrialScores& scores);

/// The values of the trials that were scored, and NaN for the others.
std::vector<double> scored_values(const TrialScores& scores);
std::size_t count_unfinished(const TrialScores& scores);
/// Such as "3 quit, 2 stalled"; empty if no trial is unfinished.
std::string name_unfinished(const TrialScores& scores);

/// Each learner's rank, from 1 for the best; equals share their places. The learner with the
/// smaller share of unfinished trials is ahead, then one that never kept a round waiting, and then
/// the better mean, in which an unfinished trial takes the worst value that any learner scored.
/// A learner with no trial to judge has the rank NaN. The trials are held against their rivals
/// here.
std::vector<double> rank_learners(const Series& series, std::vector<TrialScores> learners,
                                  bool higher_is_better);

}  // namespace askbench
