#include "scenarios/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "learners/builtin.hpp"
#include "oracles/builtin.hpp"
#include "oracles/labelers/labeler_pool.hpp"
#include "scenarios/judge/check_list.hpp"
#include "scenarios/judge/claims.hpp"
#include "scenarios/parse/changes.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/parse/idle_keys.hpp"
#include "scenarios/parse/metric_choice.hpp"
#include "scenarios/parse/plugins.hpp"
#include "scenarios/parse/settings.hpp"
#include "scenarios/parse/sweep.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/protocols/builtin.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

std::vector<Entrant> entrants_of(const Parameters& settings, const Family& family,
                                 const Registry& registry) {
  std::vector<Entrant> entrants;
  for (const Parameters& learner : settings["learner"].list()) {
    Entrant entrant{&registry.find(Role::learner, family.name, learner["type"]), learner};
    for (const Value& monitor : learner["monitors"].list()) {
      entrant.monitors.push_back(&registry.find(Role::monitor, family.name, monitor));
    }
    entrants.push_back(std::move(entrant));
  }
  for (Entrant& entrant : entrants) {
    if (const Value& match = entrant.parameters["match"]; match.given()) {
      entrant.matched = std::make_shared<Entrant>(
          *std::ranges::find(entrants, match.text(),
                             [](const Entrant& each) { return each.parameters["name"].text(); }));
    }
  }
  return entrants;
}

/// Everything that can be recorded at a point.
std::vector<Series> offered_series(const Family& family, const Component& oracle,
                                   const Point& point) {
  std::vector<Series> offered = family.metrics;
  std::erase_if(offered, [&](const Series& series) {
    return std::ranges::count(point.outline.omitted, series.name) > 0;
  });
  const bool changes = !point.settings["change"].list().empty();
  for (Series& series : offered)
    series.usual =
        series.usual || (changes && std::ranges::count(family.usual_with_change, series.name) > 0);
  offer_series(offered, oracle.descriptor.series);
  offer_series(offered, point.outline.series);
  offer_series(offered, engine_series());
  if (point.labelers) offer_series(offered, point.labelers->series());
  for (const Entrant& entrant : point.entrants) offer_series(offered, own_series(entrant));
  return offered;
}

/// A point's rules, without the series to record, which are chosen for all points at once.
Rules rules_of(const Point& point) {
  const Parameters& settings = point.settings;
  const Outline& outline = point.outline;
  Rules rules;
  const Value& horizon = settings["horizon"];
  if (!horizon.given() && !outline.horizon) horizon.expected("the number of rounds, from 1");
  rules.horizon = horizon.given() ? horizon.count() : outline.horizon.value_or(0);
  if (outline.offers(Trait::stream) && rules.horizon > outline.items)
    horizon.expected(fmt::format(
        "at most {}, the length of the stream; `budget.queries` limits its labels", outline.items));
  const Parameters& budget = settings["budget"];
  if (budget["queries"].given()) rules.budget.queries = budget["queries"].count();
  if (budget["cost"].given()) rules.budget.cost = budget["cost"].real();
  if (budget["time"].given()) rules.budget.time = budget["time"].real();
  if (const LabelerSettings* labelers = point.labelers.get()) {
    rules.pacing = labelers->pacing;
    std::tie(rules.affordable, rules.may_be_cut) =
        labelers->affordable(rules.budget, rules.horizon);
    rules.labelers = [labelers, cost = rules.budget.cost](Clock& clock, const Streams& streams) {
      return labeler_pool(*labelers, cost, clock, streams);
    };
  } else {
    rules.affordable = static_cast<std::size_t>(
        std::min(static_cast<double>(rules.horizon), Budget::padded(rules.budget.cost)));
  }
  rules.affordable = std::min(rules.affordable, rules.budget.queries);
  rules.steps = spaced_steps(rules.horizon, settings["record"].count());
  for (const Value& detail : settings["store"].list()) {
    if (std::ranges::count(rules.details, detail.text()) > 0) continue;
    rules.details.push_back(detail.text());
    if (detail.text() == "predictions") rules.details.emplace_back("test_rows");
  }
  std::ranges::sort(rules.details);  // An outcome holds its details in this order.
  return rules;
}

void check_fit(const Entrant& entrant, const Outline& outline) {
  const Descriptor& learner = entrant.learner->descriptor;
  for (const Trait need : learner.needs) {
    if (outline.offers(need)) continue;
    entrant.parameters["type"].refuse(fmt::format(
        "\"{}\" needs {}, which this oracle does not offer", learner.name, name_of(need)));
  }
  if (learner.check) learner.check(entrant.parameters, outline);
}

Point prepare_point(Parameters settings, const Component& oracle, const Registry& registry,
                    const Inputs& inputs) {
  const Family& family = registry.family_of(oracle);
  Point point;
  point.entrants = entrants_of(settings, family, registry);
  point.environment =
      family.prepare(oracle, settings["oracle"], changes_of(settings, oracle), inputs);
  point.outline = point.environment->outline();
  for (const Entrant& entrant : point.entrants) check_fit(entrant, point.outline);
  if (settings["labelers"].given())
    point.labelers = std::make_shared<LabelerSettings>(settings["labelers"], settings["oracle"],
                                                       point.outline, inputs);
  point.settings = std::move(settings);
  point.rules = rules_of(point);
  return point;
}

/// The hindsight reference is solved for only if a recorded metric is measured against it.
void record_series(Point& point, const std::vector<Series>& series, const Family& family,
                   const Registry& registry) {
  point.rules.series = series;
  const Value& name = point.settings["reference"];
  if (!name.given() || std::ranges::none_of(series, [&](const Series& each) {
        return std::ranges::count(family.against_reference, each.name) > 0;
      }))
    return;
  const Component& reference = registry.find(Role::learner, family.name, name);
  if (const auto& check = reference.descriptor.check)
    check(Value::Table{{"type", name}}, point.outline);
  for (Entrant& entrant : point.entrants) entrant.reference = &reference;
}

/// Gives a point its claims, and adds the series that they use to `needed`.
void make_claims(Point& point, std::span<const Series> offered, const Scenario& scenario,
                 std::set<std::string>& needed) {
  for (const Parameters& check : point.settings["check"].list()) {
    const Claim& claim = point.claims.emplace_back(claim_of(check, point, offered, scenario));
    for (const std::string& name : series_used(claim)) {
      const auto records = [&](const Entrant& entrant) {
        return std::ranges::count(own_series(entrant), name, &Series::name) > 0;
      };
      if (std::ranges::any_of(point.entrants, records) && !records(point.entrants[claim.learner]))
        check.refuse(fmt::format("only another learner records {}", name));
      needed.insert(name);
    }
  }
}

void check_size(const Parameters& settings, double cells, double values_each) {
  if (cells > Results::most_cells) {
    settings["trials"].refuse(
        fmt::format("the run would have {:.0f} results, counting each point, learner and trial, "
                    "and the limit is {}",
                    cells, Results::most_cells));
  }
  if (const double bytes = cells * values_each * sizeof(double); bytes > Results::most_bytes) {
    settings["trials"].refuse(
        fmt::format("the run would record {:.0f} GB and the limit is {:.0f}; lower `trials` or "
                    "`record`, or choose fewer `metrics`",
                    bytes / 1e9, Results::most_bytes / 1e9));
  }
}

}  // namespace

std::vector<Series> own_series(const Entrant& entrant) {
  std::vector<Series> series = entrant.learner->descriptor.series;
  for (const Component* monitor : entrant.monitors) {
    const MonitorSeries names(monitor->descriptor.name);
    std::vector<Series> watched{{names.ratio, "worst ratio so far. " + monitor->descriptor.summary,
                                 true, "", "", Better::lower, Accrual::total, Writer::monitor},
                                {.name = names.step,
                                 .help = "the step at which that ratio was seen",
                                 .writer = Writer::monitor}};
    std::ranges::copy(monitor->descriptor.series, std::back_inserter(watched));
    for (Series& each : watched) {
      if (std::ranges::count(series, each.name, &Series::name) > 0) {
        entrant.parameters["monitors"].refuse(
            fmt::format("\"{}\" records \"{}\", and so does the learner or another of its monitors",
                        monitor->descriptor.name, each.name));
      }
      series.push_back(std::move(each));
    }
  }
  return series;
}

Streams Scenario::streams(std::size_t trial) const {
  return {seed, trial, whole["ties"].text() == "lowest"};
}

std::size_t Scenario::checkpoints() const {
  std::size_t most = 0;
  for (const Point& point : points) most = std::max(most, point.rules.steps.size());
  return most;
}

Scenario assemble_scenario(std::vector<Parameters> points, const Value& sweep,
                           std::shared_ptr<const Registry> components,
                           std::shared_ptr<const Inputs> inputs) {
  Scenario scenario;
  const Parameters& whole = scenario.whole = points.front();
  if (sweep.given()) scenario.whole.entry("sweep") = sweep;
  scenario.name = whole["name"].text();
  scenario.seed = whole["seed"].count();
  scenario.trials = whole["trials"].count();
  scenario.registry = std::move(components);
  const Registry& registry = *scenario.registry;
  scenario.inputs = std::move(inputs);
  const Component& oracle = registry.find(Role::oracle, "", whole["oracle"]["type"]);
  scenario.family = &registry.family_of(oracle);
  for (const Value& learner : whole["learner"].list())
    scenario.learners.push_back(learner["name"].text());
  const double cells = static_cast<double>(points.size() * scenario.learners.size()) *
                       static_cast<double>(scenario.trials);
  check_size(whole, cells, 1);
  std::vector<std::vector<Series>> offers;
  std::set<std::string> needed;
  for (Parameters& point : points) {
    scenario.points.push_back(prepare_point(std::move(point), oracle, registry, *scenario.inputs));
    std::vector<Series> offer = offered_series(*scenario.family, oracle, scenario.points.back());
    make_claims(scenario.points.back(), offer, scenario, needed);
    if (offers.empty() || offers.back() != offer) offers.push_back(std::move(offer));
    check_size(whole, cells, static_cast<double>(scenario.points.back().rules.steps.size()));
  }
  const std::vector<Series> series = chosen_series(offers, whole, needed);
  check_size(whole, cells, static_cast<double>(scenario.checkpoints() * series.size()));
  for (Point& point : scenario.points) record_series(point, series, *scenario.family, registry);
  return scenario;
}

Scenario prepare_scenario(const Value& written, const Registry& registry,
                          std::shared_ptr<const Inputs> inputs) {
  Value imports = Value::Table{};
  const auto components = with_plugins(registry, written, &imports);
  // Every point's keys are checked before any data is read.
  std::vector<Parameters> points;
  for_each_point(
      written, [&](const Value& point) { points.push_back(resolve_scenario(point, *components)); });
  const Value* sweep = written.find("sweep");
  Scenario scenario = assemble_scenario(std::move(points), sweep == nullptr ? Value{} : *sweep,
                                        components, std::move(inputs));
  scenario.plugin_imports = std::move(imports);
  for (const auto& [key, values] : scenario.whole["sweep"].table()) {
    if (key == "linked") continue;
    SweptKey& swept = scenario.sweep.emplace_back(SweptKey{key, {}});
    for (Point& point : scenario.points)
      swept.values.push_back(entry_at(point.settings, key, values));
  }
  if (needs_tuning(scenario))
    tuning_stage(scenario);  // Built only so that faulty candidates are refused now.
  refuse_idle_keys(scenario);
  refuse_idle_check_keys(checks_of(scenario));
  return scenario;
}

Registry builtin_registry() {
  Registry registry;
  add_builtin_families(registry);
  add_builtin_learners(registry);
  add_builtin_oracles(registry);
  return registry;
}

}  // namespace askbench
