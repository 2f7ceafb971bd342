#include "analysis/statistics/reach.hpp"

#include "analysis/statistics/scores.hpp"
#include "analysis/statistics/statistics.hpp"

namespace askbench {
namespace {

/// Infinite if the trial never got there.
double queries_needed(const Results& results, const Results::Metric& metric, const Cell& cell,
                      double level) {
  const bool higher = higher_is_better(metric.series);
  const Results::Metric* queries = results.metric("queries");
  const Usage usage = results.usage(cell);
  const auto row = metric.row(cell);
  for (std::size_t checkpoint = 0; checkpoint < results.checkpoints; ++checkpoint) {
    const TrialScore score = score_trial(results, metric, cell, usage, checkpoint, row);
    if (!score.scored() || (higher ? score.value < level : score.value > level)) continue;
    if (queries != nullptr) return queries->row(cell)[checkpoint];
    return std::fmin(usage.queries, static_cast<double>(results.steps_at(cell.point)[checkpoint]));
  }
  return HUGE_VAL;
}

}  // namespace

Value::Table queries_to_reach(const Results& results, const Results::Metric& metric,
                              std::size_t point, std::size_t learner, double level) {
  std::vector<double> needed;
  std::size_t without_values = 0;
  for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial) {
    without_values += has_values(results.status(cell)) ? 0 : 1;
    if (results.status(cell) != Status::missing)
      needed.push_back(queries_needed(results, metric, cell, level));
  }
  std::ranges::sort(needed);
  const double median = needed.empty() ? HUGE_VAL : needed[needed.size() / 2];
  const std::size_t never = std::erase(needed, HUGE_VAL);
  return {{"reached", needed.size()},
          {"never", never},
          {"failed_or_missing", without_values},
          {"median", median == HUGE_VAL ? std::nan("") : median},
          {"mean_if_reached", estimate_mean(needed).mean}};
}

}  // namespace askbench
