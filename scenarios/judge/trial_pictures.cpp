#include "scenarios/judge/trial_pictures.hpp"

#include <fmt/core.h>

#include "scenarios/run/runner.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

void replay_trial(const Scenario& scenario, const Results& results, const Cell& cell,
                  const Clock::Listener& listener) {
  const Outcome outcome =
      trace_trial(scenario, cell.point, results.learners[cell.learner], cell.trial, listener);
  if (!has_values(results.status(cell)) || !has_values(outcome.status))
    throw InputError("that trial failed or is missing");
  const std::size_t steps = scenario.points[cell.point].rules.steps.size();
  for (std::size_t i = 0; i < scenario.series().size(); ++i) {
    const Results::Metric* stored = results.metric(scenario.series()[i].name);
    const double now = outcome.values[(i + 1) * steps - 1];
    if (stored != nullptr && std::abs(stored->row(cell).back() - now) > 1e-9 * std::abs(now))
      throw InputError(fmt::format("played again, the trial has another {}; run the scenario anew",
                                   stored->series.name));
  }
}

std::string trial_title(const Results& results, const Cell& cell) {
  return printable(fmt::format("{}, trial {}{}{}", results.learners[cell.learner], cell.trial,
                               results.sweep.empty() ? "" : ", ",
                               results.describe_point(cell.point)));
}

Figure timeline_picture(const ScenarioSource& source, const Results& results, const Cell& cell) {
  using Mark = Figure::Mark;
  constexpr std::size_t most_tasks = 200;
  Figure figure{trial_title(results, cell), "time", "labeler"};
  figure.layers = {{Mark::spans, "answered", 0},
                   {Mark::spans, "abstained", 2},
                   {Mark::spans, "timed out", 1},
                   {Mark::spans, "dropped", 6}};
  std::map<std::size_t, double> started;
  std::size_t tasks = 0;
  replay_trial(tuned_scenario(source, results), results, cell, [&](const Value& event) {
    const std::string& kind = event["event"].text();
    const double time = event["time"].real();
    if (kind == "start" && tasks++ < most_tasks) started[event["labeler"].count()] = time;
    if (kind != "finish") return;
    if (const auto start = started.extract(event["labeler"].count()))
      std::ranges::find(figure.layers, event["outcome"].text(), &Figure::Layer::name)
          ->data.push_back({time, static_cast<double>(start.key()), start.mapped(), time});
  });
  if (tasks > most_tasks) figure.title += fmt::format(", first {} tasks", most_tasks);
  return figure;
}

}  // namespace askbench
