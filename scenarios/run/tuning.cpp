#include "scenarios/run/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics/scores.hpp"
#include "oracles/data/stage.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/parse/idle_keys.hpp"
#include "scenarios/parse/settings.hpp"
#include "scenarios/parse/sweep.hpp"
#include "scenarios/run/runner.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

constexpr std::size_t most_candidates = 10'000;

/// Every combination of the values that a learner lists.
std::vector<Value> grid_of(const Parameters& learner, const Parameters& scenario) {
  const Value& tune = learner["tune"];
  if (tune.table().empty()) tune.expected("values for at least one parameter");
  std::vector<Value> grid{Value(Value::Table{}).from(tune.origin())};
  for (const auto& [key, listing] : tune.table()) {
    if (std::ranges::count(learner_parameters(), key, &Parameter::name) > 0)
      listing.refuse("only a learner's own parameters can be tuned");
    if (scenario["sweep"].find(fmt::format("learner.{}.{}", learner["name"].text(), key)) !=
        nullptr)
      listing.refuse("it is swept too");
    const Value::List values = listed_values(listing);
    if (grid.size() * values.size() > most_candidates)
      listing.refuse(fmt::format("there may be {} candidates", most_candidates));
    for (const Value& partial : std::exchange(grid, {})) {
      for (const Value& value : values) grid.emplace_back(partial).entry(key) = value;
    }
  }
  return grid;
}

/// Each learner's candidates; none for one that is not tuned. All that are tuned have equally many.
std::vector<std::vector<Value>> candidates_of(const Parameters& scenario) {
  const Value& wanted = scenario["tuning"]["candidates"];
  std::size_t count = wanted.given() ? wanted.count() : 0;
  std::vector<std::vector<Value>> all;
  for (const Parameters& learner : scenario["learner"].list()) {
    std::vector<Value>& grid = all.emplace_back();
    if (!learner["tune"].given()) continue;
    grid = grid_of(learner, scenario);
    if (count == 0) count = grid.size();
    if (grid.size() < count || (grid.size() > count && !wanted.given())) {
      learner["tune"].refuse(fmt::format(
          "it has {} candidates, but each tuned learner must try as many as the others, {}; "
          "`tuning.candidates` draws that many from a longer list",
          grid.size(), count));
    }
    if (grid.size() > count)
      Random(scenario["seed"].count(), 0, "candidates").sample_to_front(std::span(grid), count);
    grid.resize(count);
  }
  return all;
}

Parameters with_values(Parameters learner, const Value& candidate) {
  learner.entry("tune") = Value{};
  for (const auto& [key, value] : candidate.table()) learner.entry(key) = value;
  return learner;
}

std::string candidate_name(const Parameters& learner, const Value& candidate) {
  return fmt::format("{} {}", learner["name"].text(), to_toml(candidate));
}

struct StageOracles {
  Parameters reported;
  Parameters tuning;
};

/// The two stages' oracles at a point, with their rows kept apart.
StageOracles stage_oracles(Parameters settings, const Registry& registry) {
  StageOracles oracles{settings["oracle"], {}};
  const Parameters tuning = settings["tuning"];
  for (const auto& [key, value] : tuning["oracle"].table())
    settings.entry("oracle").entry(key) = value;
  oracles.tuning = resolve_scenario(settings, registry)["oracle"];
  const bool built_in = registry.find(Role::oracle, "", oracles.reported["type"]).code.empty();
  if (built_in && oracles.reported.find("stage") != nullptr)
    separate_stages(oracles.reported, oracles.tuning, tuning["share"], settings["change"]);
  return oracles;
}

Parameters stage_settings(Parameters settings, const std::vector<std::vector<Value>>& candidates,
                          const std::string& metric, const Registry& registry) {
  settings.entry("oracle") = stage_oracles(settings, registry).tuning;
  const Parameters tuning = settings["tuning"];
  const Value::List learners = std::exchange(settings.entry("learner").list(), {});
  for (std::size_t i = 0; i < learners.size(); ++i) {
    const auto matches = [&](const Value& other) {
      return other["tune"].given() && other["match"].given() &&
             other["match"].text() == learners[i]["name"].text();
    };
    if (std::ranges::any_of(learners, matches)) {
      if (!candidates[i].empty())
        learners[i]["tune"].refuse("a tuned learner matches its budget, so it cannot be tuned too");
      settings.entry("learner").list().push_back(learners[i]);
    }
    for (const Value& candidate : candidates[i]) {
      Value& learner =
          settings.entry("learner").list().emplace_back(with_values(learners[i], candidate));
      learner.entry("name") =
          Value(candidate_name(learners[i], candidate)).from(candidate.origin());
      learner.entry("monitors") = Value{};
    }
  }
  for (const char* key : {"store", "check", "tuning"}) settings.entry(key) = Value{};
  settings.entry("name") = settings["name"].text() + ", tuning";
  settings.entry("seed") = settings["seed"].integer() ^ (std::int64_t{1} << 62U);
  settings.entry("trials") = tuning["trials"];
  settings.entry("record") = 1;
  settings.entry("metrics") = Value::List{Value(metric).from(tuning["metric"].origin())};
  return resolve_scenario(settings, registry);
}

bool maximises(const Parameters& tuning, const Series& series) {
  const Value& goal = tuning["goal"];
  if (goal.given()) return goal.text() == "max";
  if (series.better == Better::neither)
    goal.expected(
        fmt::format(R"("min" or "max", as {} does not say which is better)", series.name));
  return series.better == Better::higher;
}

void refuse_idle_tuning_keys(const Scenario& scenario, const Scenario& stage) {
  const Parameters& tuning = scenario.whole["tuning"];
  if (std::ranges::none_of(stage.points, [](const Point& point) {
        return splits_rows_between_stages(point.settings["oracle"]);
      }))
    refuse_as_idle(tuning["share"], "tuning and the reported trials have no table to split");
  const Component& oracle =
      scenario.registry->find(Role::oracle, "", scenario.whole["oracle"]["type"]);
  for (const Parameter& parameter : oracle.descriptor.parameters) {
    const Value* written = tuning["oracle"].find(parameter.name);
    const auto reason = [&](const Point& point) {
      return parameter.idle(point.settings["oracle"], point.outline);
    };
    if (written != nullptr && parameter.idle && std::ranges::count(stage.points, "", reason) == 0)
      refuse_as_idle(*written, reason(stage.points[0]));
  }
  for (const Entrant& entrant : scenario.points[0].entrants) {
    const Parameters& learner = entrant.parameters;
    for (const Parameter& parameter : entrant.learner->descriptor.parameters) {
      // A required parameter must be written even if it is tuned.
      if (learner["tune"].given() && learner["tune"].find(parameter.name) != nullptr &&
          parameter.fallback && !holds_default(learner[parameter.name], parameter))
        refuse_as_idle(learner[parameter.name], "`tune` chooses its value");
    }
  }
}

std::size_t best_candidate(const Results& results, std::size_t point, const Parameters& learner,
                           std::span<const Value> candidates, bool maximise) {
  const Results::Metric& metric = results.metrics[0];
  std::vector<TrialScores> scores;
  for (const Value& candidate : candidates) {
    scores.push_back(final_scores(results, metric, point,
                                  results.require_learner(candidate_name(learner, candidate))));
  }
  const std::vector<double> ranks = rank_learners(metric.series, scores, maximise);
  const auto best = static_cast<std::size_t>(
      std::ranges::min_element(ranks, {}, [](double rank) { return std::fmin(rank, HUGE_VAL); }) -
      ranks.begin());
  if (std::ranges::none_of(scores[best], &TrialScore::scored)) {
    throw std::runtime_error(
        fmt::format("no candidate of {} has a {} in any tuning trial that it finished{}",
                    learner["name"].text(), metric.series.name,
                    results.failures.empty() ? "" : ": " + results.failures.begin()->second));
  }
  return best;
}

}  // namespace

std::vector<Parameter> tuning_parameters() {
  using namespace types;
  return {
      {"trials", whole(1, 100'000'000), 10,
       "for each candidate, on a seed that the reported trials do not use"},
      {"metric", text(), unset(), "whose final mean decides; by default the family's main one"},
      {"goal", one_of({"min", "max"}), unset(),
       "by default the direction that the metric declares"},
      {"candidates", whole(1), unset(), "each learner tries so many random ones of its own"},
      {"share", share(), unset(),
       "its part of a dataset's rows, which the reported trials then never score on; by default "
       "0.3 in search and 0.5 in adaptation"},
      {"oracle", open_table(), Value::Table{},
       "oracle parameters that hold in tuning, to tune on other tasks"}};
}

bool needs_tuning(const Scenario& scenario) {
  return scenario.tuned.empty() &&
         std::ranges::any_of(scenario.points.front().entrants, [](const Entrant& entrant) {
           return entrant.parameters["tune"].given();
         });
}

Scenario tuning_stage(const Scenario& scenario) {
  const auto candidates = candidates_of(scenario.whole);
  const Value& chosen = scenario.whole["tuning"]["metric"];
  const std::string metric = chosen.given() ? chosen.text() : scenario.headline().name;
  std::vector<Parameters> points;
  points.reserve(scenario.points.size());
  for (const Point& point : scenario.points)
    points.push_back(stage_settings(point.settings, candidates, metric, *scenario.registry));
  Scenario stage = assemble_scenario(std::move(points), {}, scenario.registry, scenario.inputs);
  stage.sweep = scenario.sweep;
  stage.whole = scenario.whole;
  stage.is_tuning = true;
  if (stage.series().size() > 1) chosen.expected("one metric");
  maximises(scenario.whole["tuning"], stage.series()[0]);
  refuse_idle_tuning_keys(scenario, stage);
  return stage;
}

void adopt_tuning(Scenario& scenario, const Results& results) {
  const auto candidates = candidates_of(scenario.whole);
  const bool maximise = maximises(scenario.whole["tuning"], results.metrics[0].series);
  std::vector<std::string> chosen;
  for (std::size_t point = 0; point < scenario.points.size(); ++point) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Parameters& learner = scenario.whole["learner"].list()[i];
      chosen.push_back(candidates[i].empty()
                           ? ""
                           : to_toml(candidates[i][best_candidate(results, point, learner,
                                                                  candidates[i], maximise)]));
    }
  }
  restore_tuning(scenario, std::move(chosen));
}

void restore_tuning(Scenario& scenario, std::vector<std::string> chosen) {
  if (chosen.size() != scenario.points.size() * scenario.learners.size())
    scenario.whole.refuse("these results do not say what tuning chose");
  std::vector<Parameters> points;
  auto values = chosen.begin();
  for (const Point& point : scenario.points) {
    Parameters settings = point.settings;
    if (settings["tuning"].given())
      settings.entry("oracle") = stage_oracles(settings, *scenario.registry).reported;
    for (Value& learner : settings.entry("learner").list()) {
      if (!values->empty())
        learner = with_values(learner, parse_toml("chosen = " + *values,
                                                  *scenario.whole.origin().document)["chosen"]);
      ++values;
    }
    settings.entry("tuning") = Value{};
    points.push_back(resolve_scenario(settings, *scenario.registry));
  }
  scenario.points = assemble_scenario(std::move(points), scenario.whole["sweep"], scenario.registry,
                                      scenario.inputs)
                        .points;
  scenario.tuned = std::move(chosen);
}

void tune_in_memory(Scenario& scenario) {
  Progress progress;
  if (needs_tuning(scenario))
    adopt_tuning(scenario, run_in_memory(tuning_stage(scenario), progress));
}

}  // namespace askbench
