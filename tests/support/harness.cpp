#include "tests/support/harness.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/statistics/statistics.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/math/kernels.hpp"

namespace askbench::test {

const Registry& builtins() {
  static const Registry registry = builtin_registry();
  return registry;
}

Scenario scenario_from(const std::string& toml, const Registry& registry) {
  return prepare_scenario(parse_toml(toml, {"test.toml", "."}), registry);
}

Results run(const std::string& toml, const Registry& registry) {
  Scenario scenario = scenario_from(toml, registry);
  tune_in_memory(scenario);
  Progress progress;
  Results results = run_in_memory(scenario, progress);
  EXPECT_EQ(progress.done, progress.total);
  return results;
}

CheckReport checked(Scenario& scenario) {
  Progress progress;
  return run_checks(scenario,
                    [&](const Scenario& current) { return run_in_memory(current, progress); },
                    {"askbench", "trace", "test.toml"});
}

CheckReport checked(const std::string& toml) {
  Scenario scenario = scenario_from(toml);
  return checked(scenario);
}

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(const std::string& toml, const Registry& registry) {
  return refusal([&] { scenario_from(toml, registry); });
}

std::vector<double> curve(const Results& results, std::string_view metric, Cell cell) {
  const auto values = results.require_metric(metric).row(cell);
  return {values.begin(), values.end()};
}

std::vector<double> all_values(const Results& results) {
  std::vector<double> values;
  for (const Results::Metric& metric : results.metrics) {
    for (std::size_t index = 0; index < results.cells(); ++index)
      std::ranges::copy(metric.row(results.cell(index)), std::back_inserter(values));
  }
  return values;
}

std::vector<double> finals(const Results& results, std::string_view metric, std::size_t learner,
                           std::size_t point) {
  return read_trials(results, results.require_metric(metric), point, learner);
}

::testing::AssertionResult averages(std::span<const double> values, double expected) {
  const Estimate estimate = estimate_mean(values);
  const double error = estimate.deviation / std::sqrt(static_cast<double>(estimate.count));
  return ::testing::AssertionResult(std::abs(estimate.mean - expected) <= 4 * error)
         << "the mean is " << estimate.mean << " with standard error " << error << ", against "
         << expected;
}

std::vector<Value> trace(const Scenario& scenario, std::size_t trial) {
  std::vector<Value> events;
  const Outcome outcome = trace_trial(scenario, 0, scenario.learners[0], trial,
                                      [&](const Value& event) { events.push_back(event); });
  EXPECT_EQ(outcome.failure, "");
  return events;
}

std::vector<std::int64_t> field(const std::vector<Value>& events, std::string_view kind,
                                std::string_view name) {
  std::vector<std::int64_t> values;
  for (const Value& event : events) {
    if (event["event"].text() == kind) values.push_back(event[name].integer());
  }
  return values;
}

std::vector<std::int64_t> picks(const std::string& toml, const Registry& registry) {
  return field(trace(scenario_from(toml, registry)), "query", "item");
}

bool identical(std::span<const double> a, std::span<const double> b) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return std::ranges::equal(a, b, {}, bits, bits);
}

void for_each_vector_target(const std::function<void()>& work) {
  const auto choose = [](std::int64_t target) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    choose(target);
    SCOPED_TRACE(hwy::TargetName(target));
    EXPECT_EQ(vector_target(), hwy::TargetName(target));
    work();
  }
  choose(0);
}

}  // namespace askbench::test
