#include "scenarios/run/runner.hpp"

#include <fmt/core.h>

#include <bit>
#include <chrono>
#include <cmath>

#include "scenarios/run/provenance.hpp"
#include "sim/error.hpp"
#include "sim/file_bytes.hpp"
#include "sim/threads/cohort.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// The learners whose own series this is; none if it is everyone's.
std::vector<std::int64_t> owners_of(const Series& series, std::span<const Entrant> entrants) {
  std::vector<std::int64_t> owners;
  for (std::size_t learner = 0; learner < entrants.size(); ++learner) {
    if (std::ranges::count(own_series(entrants[learner]), series.name, &Series::name) > 0)
      owners.push_back(static_cast<std::int64_t>(learner));
  }
  return owners;
}

void play(const Point& point, const World& world, const Cell& cell, Progress& progress,
          const OutcomeSink& sink) {
  if (progress.stop) throw Interrupted{};
  std::size_t reported = 0;
  TrialListeners listeners;
  // A short trial tells of its progress only once, as threads would contend for the counter.
  if (point.rules.horizon > 1000 || progress.total < 1'000'000) {
    listeners.progress = [&](std::size_t steps) {
      if (progress.stop) throw Interrupted{};
      reported += steps;
      progress.done.fetch_add(steps, std::memory_order_relaxed);
    };
  }
  const auto start = own_time();
  const Outcome outcome = world.play(point.entrants[cell.learner], point.rules, listeners);
  const std::chrono::duration<double> seconds = own_time() - start;
  sink(cell, outcome, seconds.count());
  progress.done += point.rules.horizon - reported;
  ++(outcome.status == Status::failed ? progress.failed : progress.succeeded);
}

}  // namespace

Results layout_of(const Scenario& scenario) {
  Results results;
  results.provenance = provenance_of(scenario);
  results.points = scenario.points.size();
  results.learners = scenario.learners;
  results.trials = scenario.trials;
  results.checkpoints = scenario.checkpoints();
  results.sweep = scenario.sweep;
  results.tuned = scenario.tuned;
  for (const Point& point : scenario.points) {
    results.steps.resize(results.steps.size() + results.checkpoints);
    fill_padded(point.rules.steps, std::span(results.steps).last(results.checkpoints));
    for (const Entrant& entrant : point.entrants)
      results.identities.push_back(identity_of(scenario, point, entrant));
  }
  std::ranges::transform(scenario.points, std::back_inserter(results.tasks),
                         [](const Point& point) { return point.outline.tasks; });
  if (std::ranges::max(results.tasks) == 0) results.tasks.clear();
  const Point& first = scenario.points.front();
  for (const Series& series : scenario.series())
    results.metrics.push_back({series, results.checkpoints, owners_of(series, first.entrants)});
  for (const std::string& name : first.rules.details) results.details.push_back({{name, ""}, 1});
  results.details.push_back({Usage::declaration(), Usage::Row().size()});
  results.statuses.assign(results.cells(), Status::missing);
  results.seconds.assign(results.cells(), std::nan(""));
  return results;
}

void play_missing(const Scenario& scenario, const Results& stored, Shard shard, Progress& progress,
                  const OutcomeSink& sink) {
  const ShardAssignment assignment(stored);
  const std::vector<std::size_t> originals = stored.originals();
  const auto missing = [&](std::size_t world) {
    std::vector<Cell> cells;
    Cell cell{world / stored.trials, 0, world % stored.trials};
    if (assignment.shard_of(cell, shard.count) != shard.index) return cells;
    for (; cell.learner < stored.learners.size(); ++cell.learner) {
      if (originals[stored.group(cell)] == stored.group(cell) && !has_values(stored.status(cell)))
        cells.push_back(cell);
    }
    return cells;
  };
  std::vector<std::size_t> worlds;
  std::uint64_t total = 0;
  for (std::size_t world = 0; world < stored.points * stored.trials; ++world) {
    const std::size_t cells = missing(world).size();
    if (cells > 0) worlds.push_back(world);
    total += cells * scenario.points[world / stored.trials].rules.horizon;
  }
  progress.total += total;
  const OutcomeSink checked_sink = [&](const Cell& cell, const Outcome& outcome, double seconds) {
    refuse_if_changed(*scenario.inputs);
    sink(cell, outcome, seconds);
  };
  for_each_job(worlds.size(), [&](std::size_t index) {
    const std::vector<Cell> cells = missing(worlds[index]);
    const Point& point = scenario.points[cells[0].point];
    const auto world = point.environment->draw(scenario.streams(cells[0].trial));
    for_each_block(cells.size(), 1, [&](std::size_t i, std::size_t) {
      play(point, *world, cells[i], progress, checked_sink);
    });
  });
}

Results run_in_memory(const Scenario& scenario, Progress& progress) {
  Results results = layout_of(scenario);
  constexpr std::size_t most_values = std::size_t{1} << 28U;
  if (results.cells() * (results.checkpoints * results.metrics.size() + 20) > most_values)
    scenario.whole["trials"].refuse(
        "these results are too large to hold in memory; store them in a file with -o");
  const auto outcomes = std::make_shared<std::vector<Outcome>>(results.cells());
  play_missing(scenario, results, {}, progress,
               [&](const Cell& cell, const Outcome& outcome, double seconds) {
                 (*outcomes)[results.index(cell)] = outcome;
                 results.seconds[results.index(cell)] = seconds;
               });
  const std::vector<std::size_t> originals = results.originals();
  for (std::size_t index = 0; index < results.cells(); ++index) {
    const std::size_t original =
        originals[index / results.trials] * results.trials + index % results.trials;
    if (original != index) (*outcomes)[index] = (*outcomes)[original];
    results.seconds[index] = results.seconds[original];
    results.statuses[index] = (*outcomes)[index].status;
    if (results.statuses[index] == Status::failed)
      results.failures[results.cell(index)] = (*outcomes)[index].failure;
  }
  results.details.erase(results.details.begin(), results.details.end() - 1);
  const auto outcome_of = [=, learners = results.learners.size(),
                           trials = results.trials](const Cell& cell) -> const Outcome& {
    return (*outcomes)[(cell.point * learners + cell.learner) * trials + cell.trial];
  };
  results.details.back().row = [=, row = Usage::Row()](const Cell& cell) mutable {
    row = std::bit_cast<Usage::Row>(outcome_of(cell).usage);
    return std::span<const double>(row);
  };
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    results.metrics[metric].row =
        [=, count = results.metrics.size(),
         row = std::vector<double>(results.checkpoints)](const Cell& cell) mutable {
          const std::span<const double> values = outcome_of(cell).values;
          const std::size_t steps = values.size() / count;
          if (steps == 0) std::ranges::fill(row, std::nan(""));
          if (steps > 0) fill_padded(values.subspan(metric * steps, steps), std::span(row));
          return std::span<const double>(row);
        };
  }
  return results;
}

Outcome trace_trial(const Scenario& scenario, std::size_t point, const std::string& learner,
                    std::size_t trial, const Clock::Listener& listener) {
  const auto found = std::ranges::find(scenario.learners, learner);
  if (found == scenario.learners.end()) refuse_unknown({}, "learner", learner, scenario.learners);
  if (point >= scenario.points.size())
    throw InputError(
        fmt::format("there is no point {}; the sweep has {}", point, scenario.points.size()));
  const Point& chosen = scenario.points[point];
  const Entrant& entrant =
      chosen.entrants[static_cast<std::size_t>(found - scenario.learners.begin())];
  Outcome outcome = chosen.environment->draw(scenario.streams(trial))
                        ->play(entrant, chosen.rules, {.trace = listener});
  refuse_if_changed(*scenario.inputs);
  return outcome;
}

}  // namespace askbench
