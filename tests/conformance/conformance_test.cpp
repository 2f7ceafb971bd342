// What every learner must do against every oracle of its family, by their declared capabilities.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "scenarios/judge/conformance.hpp"
#include "scenarios/parse/document.hpp"
#include "sim/settings/value_text.hpp"
#include "tests/conformance/oracle_settings.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

struct Pairing {
  const Component* oracle;
  std::size_t variant;
  const Component* learner;

  friend std::ostream& operator<<(std::ostream& out, const Pairing& pairing) {
    return out << pairing.learner->descriptor.name << " on " << pairing.oracle->descriptor.name;
  }
};

/// Adds each learner that can play this oracle with these settings.
void add_pairings(const Component& oracle, std::size_t variant, const std::string& keys,
                  std::vector<Pairing>& all) {
  const Inputs inputs;
  const Parameters parameters = resolve(parse_toml(keys, {}), oracle.descriptor.parameters);
  const Outline outline =
      builtins().family_of(oracle).prepare(oracle, parameters, {}, inputs)->outline();
  const auto offered = [&](Trait trait) { return outline.offers(trait); };
  for (const Component& learner : builtins().components()) {
    const Descriptor& descriptor = learner.descriptor;
    if (learner.role != Role::learner || learner.family != oracle.family) continue;

    if (std::ranges::all_of(descriptor.needs, offered)) all.push_back({&oracle, variant, &learner});
  }
}

std::vector<Pairing> pairings() {
  const Scratch scratch;
  std::vector<Pairing> all;
  for (const Component& oracle : builtins().components()) {
    if (oracle.role != Role::oracle) continue;
    const auto variants = oracle_settings(oracle.descriptor.name, Size::small, scratch);
    for (std::size_t variant = 0; variant < variants.size(); ++variant)
      add_pairings(oracle, variant, variants[variant], all);
  }
  return all;
}

TEST(Registry, TheSuiteReachesEveryLearner) {
  const std::vector<Pairing> all = pairings();
  for (const Component& each : builtins().components()) {
    EXPECT_TRUE(each.role != Role::learner || std::ranges::count(all, &each, &Pairing::learner) > 0)
        << each.descriptor.name;
  }
}

class Conformance : public ::testing::TestWithParam<Pairing> {
 protected:
  std::string toml(const std::string& head, Size size = Size::small) const {
    const std::string& oracle = GetParam().oracle->descriptor.name;
    return fmt::format("horizon = 24\n{}\n[oracle]\ntype = '{}'\n{}\n[[learner]]\ntype = '{}'",
                       head, oracle, oracle_settings(oracle, size, scratch_)[GetParam().variant],
                       GetParam().learner->descriptor.name);
  }

 private:
  Scratch scratch_;
};

TEST_P(Conformance, MeetsEveryRequirement) {
  for (const auto& [requirement, fault] : conform(scenario_from(toml("seed = 5")), 0))
    EXPECT_EQ(fault, "") << requirement;
}

TEST_P(Conformance, EveryQueryIsAccountedFor) {
  // The trace's events are counted apart from the series, and those of the labelers by them.
  const std::string text = toml(
      "labelers = { count = 4, latency.exponential = 1, lose = 0.1, abstain = 0.2, retries = 0 }");
  const Results results = run(text);
  const std::vector<Value> events = trace(scenario_from(text));
  const auto finished = [&](std::string_view outcome) {
    return static_cast<double>(std::ranges::count_if(events, [&](const Value& event) {
      return event["event"].text() == "finish" && event["outcome"].text() == outcome;
    }));
  };
  const std::vector<std::int64_t> heard = field(events, "answer", "ticket");
  EXPECT_EQ(std::set(heard.begin(), heard.end()).size(), finished("answered"));
  EXPECT_EQ(finals(results, "delivered")[0], finished("answered"));
  EXPECT_EQ(finals(results, "lost")[0], finished("abstained") + finished("dropped"));
  EXPECT_EQ(finals(results, "queries")[0], field(events, "query", "ticket").size());
}

TEST_P(Conformance, ACheckpointHoldsTheSameWhateverOthersThereAre) {
  const Results few = run(toml("record = 2"));
  const Results many = run(toml("record = 24"));
  for (const Results::Metric& metric : few.metrics) {
    const std::vector<double> all = curve(many, metric.series.name);
    EXPECT_TRUE(identical(curve(few, metric.series.name), std::vector{all[11], all[23]}))
        << metric.series.name;
  }
}

TEST_P(Conformance, TinyInputsWorkAndEveryDeclaredSeriesIsRecorded) {
  for (const char* head : {"", "budget.cost = 1"}) {
    const Results results = run(toml(head, Size::tiny));
    EXPECT_THAT(results.failures, ElementsAre());
    for (const Results::Metric& metric : results.metrics) {
      const bool ratio = std::ranges::count(std::array{"precision", "recall", "inside_share"},
                                            metric.series.name) > 0;
      if (ratio && finals(results, "queries")[0] == 0) continue;
      EXPECT_TRUE(std::ranges::all_of(
          ratio ? finals(results, metric.series.name) : curve(results, metric.series.name),
          [](double value) { return std::isfinite(value); }))
          << metric.series.name;
    }
  }
}

TEST_P(Conformance, AnEmptyBudgetEndsCleanly) {
  const Results results = run(toml("budget.cost = 0"));
  const bool stream = results.metric("running_error") != nullptr;
  EXPECT_THAT(results.statuses, ElementsAre(stream ? Status::horizon : Status::budget));
  EXPECT_THAT(finals(results, "queries"), ElementsAre(0));
}

INSTANTIATE_TEST_SUITE_P(Registry, Conformance, ::testing::ValuesIn(pairings()),
                         [](const auto& pairing) { return std::to_string(pairing.index); });

}  // namespace
}  // namespace askbench::test
