#include "scenarios/judge/conformance.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "scenarios/parse/document.hpp"
#include "scenarios/parse/settings.hpp"
#include "scenarios/run/runner.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Settings = std::vector<std::string>;

/// The learner alone, for a short while, at the scenario's first point.
class Bench {
 public:
  Bench(const Scenario& scenario, std::size_t learner)
      : scenario_(scenario), learner_(learner), settings_(scenario.points[0].settings) {
    Value own = settings_["learner"].list()[learner];
    for (const char* key : {"match", "tune", "monitors"}) own.entry(key) = Value{};
    own.entry("name") = "it";
    settings_.entry("learner") = Value::List{own};
    for (const char* key :
         {"metrics", "store", "labelers", "change", "budget", "check", "tuning", "sweep"})
      settings_.entry(key) = Value{};
    settings_.entry("horizon") = std::min<std::size_t>(scenario.points[0].rules.horizon, 24);
    settings_.entry("record") = 24;
  }

  Scenario with(const Settings& changes) const {
    Value settings = settings_;
    for (const std::string& change : changes) apply_setting(settings, change);
    return assemble_scenario({resolve_scenario(settings, *scenario_.registry)}, {},
                             scenario_.registry, scenario_.inputs);
  }

  /// The user's own scenario, and the learner's name there.
  std::pair<const Scenario&, const std::string&> original() const {
    return {scenario_, scenario_.learners[learner_]};
  }

  /// Throws if the trial fails.
  static Outcome play(const Scenario& scenario, std::size_t trial = 0,
                      const Clock::Listener& listener = {}, const std::string& name = "it") {
    Outcome outcome = trace_trial(scenario, 0, name, trial, listener);
    if (outcome.status == Status::failed)
      throw std::runtime_error(fmt::format("trial {} failed: {}", trial, outcome.failure));
    return outcome;
  }

  std::vector<std::string> transcript(const Settings& changes, std::size_t trial = 0) const {
    std::vector<std::string> events;
    play(with(changes), trial, [&](const Value& event) { events.push_back(to_json(event)); });
    return events;
  }

  /// Every monitor that can watch the learner.
  std::string monitors() const {
    const Descriptor& learner = with({}).points[0].entrants[0].learner->descriptor;
    Value::List names;
    for (const Component& each : scenario_.registry->components()) {
      if (each.role == Role::monitor && each.family == scenario_.family->name &&
          each.descriptor.lacks_in(learner).empty())
        names.emplace_back(each.descriptor.name);
    }
    return "learner.it.monitors=" + to_toml(names);
  }

  bool takes_noise() const {
    const Answers& answers = scenario_.points[0].outline.answers;
    return answers.numeric || !answers.classes.empty();
  }

 private:
  const Scenario& scenario_;
  std::size_t learner_;
  Value settings_;
};

std::string difference(const std::vector<std::string>& first,
                       const std::vector<std::string>& second) {
  const auto [one, other] = std::ranges::mismatch(first, second);
  return one == first.end() || other == second.end() ? ""
                                                     : fmt::format("{} became {}", *one, *other);
}

bool same_bits(std::span<const double> first, std::span<const double> second) {
  return first.size() == second.size() &&
         std::memcmp(first.data(), second.data(), first.size_bytes()) == 0;
}

/// The first of four trials in which the learner waits or stalls under these labelers.
std::string plays_promptly(const Bench& bench, const std::string& labelers) {
  const Scenario scenario = bench.with({"labelers=" + labelers});
  for (std::size_t trial = 0; trial < 4; ++trial) {
    const Outcome outcome = Bench::play(scenario, trial);
    if (outcome.usage.waits > 0) {
      return fmt::format(
          "in trial {} it {}, under labelers = {}", trial,
          outcome.status == Status::stalled ? "waited, and so stalled" : "kept a round waiting",
          labelers);
    }
  }
  return "";
}

/// Some faults show only late, or in some worlds, so this plays the scenario's own trials.
std::string finishes_its_trials(const Bench& bench) {
  const auto [scenario, name] = bench.original();
  const std::size_t trials = std::clamp<std::size_t>(20'000 / scenario.points[0].rules.horizon, 1,
                                                     std::min<std::size_t>(scenario.trials, 50));
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const Outcome outcome = Bench::play(scenario, trial, {}, name);
    if (outcome.status == Status::quit)
      return fmt::format("it quit trial {} after {} rounds", trial, outcome.usage.steps);
    if (outcome.usage.waits > 0) return fmt::format("it waited in trial {}", trial);
  }
  return "";
}

std::string repeats_itself(const Bench& bench) {
  const auto first = bench.transcript({}, 1);
  bench.transcript({}, 2);
  return difference(first, bench.transcript({}, 1));
}

std::string bears_pending(const Bench& bench) {
  return plays_promptly(bench, "{ count = 5, latency = 1 }");
}

std::string fills_batches(const Bench& bench) { return plays_promptly(bench, "{ batch = 7 }"); }

std::string bears_anything(const Bench& bench) {
  Bench::play(bench.with({"labelers={ count = 3, lose = 0.4 }"}));
  return plays_promptly(
      bench, fmt::format("{{ count = 4, latency.exponential = 1, lose = 0.2, abstain = "
                         "0.2, timeout = 2, retries = 0, update_delay = 0.3, spam = {} }}",
                         bench.takes_noise() ? 0.3 : 0));
}

std::string ignores_instant_labelers(const Bench& bench) {
  if (!same_bits(Bench::play(bench.with({})).values,
                 Bench::play(bench.with({"labelers.count=4"})).values))
    return "its values differ";
  return difference(bench.transcript({}), bench.transcript({"labelers.count=4"}));
}

std::string ignores_recording(const Bench& bench) {
  const std::vector<double> last = Bench::play(bench.with({"record=1"})).values;
  const Scenario every = bench.with({});
  const std::vector<double> all = Bench::play(every).values;
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (!same_bits({&last[i], 1}, {&all[(i + 1) * every.checkpoints() - 1], 1}))
      return fmt::format("its final {} differs", every.series()[i].name);
  }
  return difference(bench.transcript({}), bench.transcript({"record=1", "metrics=['queries']"}));
}

std::string ignores_watching(const Bench& bench) {
  const Scenario scenario = bench.with({});
  if (!same_bits(Bench::play(scenario).values,
                 Bench::play(scenario, 0, [](const Value&) {}).values))
    return "tracing changes its values";
  return difference(bench.transcript({}), bench.transcript({bench.monitors()}));
}

std::string records_its_series(const Bench& bench) {
  const Scenario scenario = bench.with({"record=1"});
  const std::vector<double> values = Bench::play(scenario).values;
  const std::vector<Series> own = own_series(scenario.points[0].entrants[0]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = scenario.series()[i].name;
    if (std::isnan(values[i]) && std::ranges::count(own, name, &Series::name) > 0)
      return name + " has no value at the end";
  }
  return "";
}

std::string bears_no_budget(const Bench& bench) {
  for (const char* budget : {"budget.cost=0", "budget.cost=1"}) Bench::play(bench.with({budget}));
  return "";
}

}  // namespace

std::vector<Conformity> conform(const Scenario& scenario, std::size_t learner) {
  const Bench bench(scenario, learner);
  std::vector<Conformity> findings;
  const auto require = [&](std::string_view requirement, std::string (*test)(const Bench&)) {
    try {
      findings.push_back({requirement, test(bench)});
    } catch (const std::runtime_error& error) {
      findings.push_back({requirement, error.what()});
    }
  };
  require("the same seed gives the same moves", repeats_itself);
  require("it plays the scenario's trials to their end", finishes_its_trials);
  require("it makes a legal move at once while answers are pending", bears_pending);
  require("it fills every batch", fills_batches);
  require("answers may come late, out of order, wrong or never", bears_anything);
  require("labelers without latency change nothing", ignores_instant_labelers);
  require("recording more steps changes nothing", ignores_recording);
  require("tracing and monitors change nothing", ignores_watching);
  require("every series that it declares is recorded", records_its_series);
  require("a budget of no query, or of one, ends cleanly", bears_no_budget);
  return findings;
}

}  // namespace askbench
