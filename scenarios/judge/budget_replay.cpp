#include "scenarios/judge/budget_replay.hpp"

#include <fmt/core.h>

#include <cmath>
#include <mutex>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// One learner's trial, which can be played with any checkpoints.
class RepeatedTrial {
 public:
  RepeatedTrial(const Scenario& scenario, const Cell& cell)
      : point_(scenario.points[cell.point]),
        entrant_(point_.entrants[cell.learner]),
        world_(point_.environment->draw(scenario.streams(cell.trial))) {}

  const Rules& rules() const { return point_.rules; }

  /// The values as (series, step). The steps rise to the horizon.
  std::vector<double> play(std::vector<std::size_t> steps, std::vector<Series> series) const {
    Rules changed = rules();
    changed.steps = std::move(steps);
    changed.series = std::move(series);
    Outcome outcome = world_->play(entrant_, changed, {});
    if (!has_values(outcome.status)) throw InputError("it now fails: " + outcome.failure);
    return std::move(outcome.values);
  }

  /// Narrows a bracket until its steps are neighbours. Only the amount spent is recorded meanwhile,
  /// as scores can be costly to measure.
  std::size_t last_step_within(const Reading& reading, Bracket bracket) const {
    constexpr std::size_t most_probes = 65'536;
    while (bracket.beyond - bracket.within > 1) {
      std::vector<std::size_t> probes =
          spaced_steps(bracket.beyond - bracket.within - 1, most_probes);
      for (std::size_t& step : probes) step += bracket.within;
      std::vector<std::size_t> steps = probes;
      if (steps.back() < rules().horizon) steps.push_back(rules().horizon);
      const std::vector<double> spent =
          play(steps, {*std::ranges::find(engine_series(), reading.axis, &Series::name)});
      std::size_t passed = 0;
      while (passed < probes.size() && Budget::within(spent[passed], reading.limit)) ++passed;
      if (passed > 0) bracket.within = probes[passed - 1];
      if (passed < probes.size()) bracket.beyond = probes[passed];
    }
    return bracket.within;
  }

 private:
  const Point& point_;
  const Entrant& entrant_;
  std::unique_ptr<World> world_;
};

/// Compares a replayed curve with the stored one. `steps` are those of the replay. A value that a
/// forfeited trial never reached is NaN now, whatever an older file holds.
bool repeats_stored(const Results& results, const Results::Metric& metric, const Cell& cell,
                    std::span<const std::size_t> steps, std::span<const double> curve) {
  const auto stored = metric.row(cell);
  for (std::size_t checkpoint = 0; checkpoint < stored.size(); ++checkpoint) {
    const auto step = static_cast<std::size_t>(results.steps_at(cell.point)[checkpoint]);
    const double now =
        curve[static_cast<std::size_t>(std::ranges::lower_bound(steps, step) - steps.begin())];
    const double then = stored[checkpoint];
    const bool same = std::isnan(now) ? std::isnan(then) || forfeited(results.status(cell))
                                      : now == then || std::abs(now - then) <= 1e-9 * std::abs(now);
    if (!same) return false;
  }
  return true;
}

Snapshot take_snapshot(const Scenario& scenario, const Results& results, const Reading& reading,
                       const Bracket& bracket, std::mutex& results_mutex) {
  const RepeatedTrial trial(scenario, bracket.cell);
  Snapshot snapshot{trial.last_step_within(reading, bracket)};
  std::vector<std::size_t> steps = trial.rules().steps;
  const auto place = std::ranges::lower_bound(steps, snapshot.step) - steps.begin();
  if (snapshot.step > 0 && !std::ranges::binary_search(steps, snapshot.step))
    steps.insert(steps.begin() + place, snapshot.step);
  const std::vector<Series>& series = trial.rules().series;
  const std::vector<double> values = trial.play(steps, series);
  const std::scoped_lock lock(results_mutex);
  for (const Results::Metric& metric : results.metrics) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find(series, metric.series.name, &Series::name) - series.begin());
    if (index == series.size())
      throw InputError(fmt::format("its scenario no longer records {}", metric.series.name));
    const auto curve = std::span(values).subspan(index * steps.size(), steps.size());
    if (!repeats_stored(results, metric, bracket.cell, steps, curve)) {
      throw InputError(fmt::format("this build gives {} another {} than the file holds",
                                   printable(results.learners[bracket.cell.learner]),
                                   metric.series.name));
    }
    if (snapshot.step > 0) snapshot.values.push_back(curve[static_cast<std::size_t>(place)]);
  }
  return snapshot;
}

bool same_layout(const Scenario& scenario, const Results& results) {
  if (scenario.learners != results.learners || scenario.points.size() != results.points)
    return false;
  for (std::size_t point = 0; point < results.points; ++point) {
    if (std::cmp_not_equal(scenario.points[point].rules.horizon, results.steps_at(point).back()))
      return false;
  }
  return true;
}

}  // namespace

Replay budget_replay(ScenarioSource source) {
  return [source = std::move(source)](const Results& results, const Reading& reading,
                                      std::span<const Bracket> brackets) {
    const Scenario& scenario = tuned_scenario(source, results);
    if (!same_layout(scenario, results))
      throw InputError("these are not the results of the scenario that the file holds");
    std::vector<Snapshot> snapshots(brackets.size());
    std::mutex results_mutex;
    for_each_block(brackets.size(), 1, [&](std::size_t i, std::size_t) {
      snapshots[i] = take_snapshot(scenario, results, reading, brackets[i], results_mutex);
    });
    return snapshots;
  };
}

}  // namespace askbench
