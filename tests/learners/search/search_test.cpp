#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <set>

#include "analysis/statistics/statistics.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

using ::testing::Gt;
using ::testing::Le;

TEST(Oful, MakesTheReferencePicksOnFashionMnist) {
  SKIP_WITHOUT(FASHION_MNIST);
  const auto events = trace(scenario_from(fmt::format(R"(
    horizon = 200
    ties = "lowest"
    oracle = {{ type = "dataset-search", positive = 5, start = 8, data = {} }}
    learner = [{{ type = "oful", ridge = 1, radius = 0.1 }}])",
                                                      fashion_table(50'000))));
  std::vector<std::int64_t> first = field(events, "query", "item");
  first.resize(6);
  EXPECT_THAT(first, ElementsAre(31175, 2662, 8185, 17496, 23176, 39301));
  std::vector<int> found{0};
  for (const Value& event : events) {
    if (const Value* reward = event.find("reward"))
      found.push_back(found.back() + (reward->real() > 0 ? 1 : 0));
  }
  EXPECT_EQ(found.at(50), 50);
  EXPECT_EQ(found.at(200), 199);
}

TEST(Oful, MakesTheReferencePicksOnNewsgroups) {
  const std::string file = outside_data("newsgroups/news5.libsvm");
  SKIP_WITHOUT(file);
  const std::string toml = fmt::format(R"(
    horizon = 200
    ties = "lowest"
    record = 4
    oracle = {{ type = "dataset-search", positive = 4, start = 2272, data.path = "{}" }}
    learner = [{{ type = "oful", ridge = 1, radius = 0.1 }}])",
                                       file);
  std::vector<std::int64_t> first = picks(toml);
  first.resize(6);
  EXPECT_THAT(first, ElementsAre(3678, 4676, 477, 1779, 4561, 4614));
  EXPECT_THAT(curve(run(toml), "found"), ElementsAre(45, ::testing::_, ::testing::_, 195));
}

/// The positives that three learners find in 50 queries, against those of an independent
/// implementation on its own random starts. Both means have about the same standard error.
void expect_found(std::size_t trials, const std::string& oracle,
                  const std::vector<double>& reference) {
  const Results results = run(fmt::format(R"(
    trials = {}
    horizon = 50
    oracle = {{ type = "dataset-search", cycle = "all", {} }}
    learner = [{{ type = "nearest" }}, {{ type = "nearest-adaptive" }}, {{ type = "oful", radius = 0.1 }}])",
                                          trials, oracle));
  for (std::size_t learner = 0; learner < 3; ++learner) {
    const Estimate found = estimate_mean(finals(results, "found", learner));
    EXPECT_NEAR(found.mean, reference[learner], std::numbers::sqrt2 * found.margin)
        << results.learners[learner];
  }
}

TEST(RarePositives, InNewsgroups) {
  const std::string file = outside_data("newsgroups/news20.libsvm.gz");
  SKIP_WITHOUT(file);
  expect_found(100, fmt::format("data.path = '{}'", file), {18.7, 27.0, 32.8});
}

TEST(RarePositives, InFashionMnist) {
  SKIP_WITHOUT(FASHION_MNIST);
  expect_found(40, "rarity = 0.01, data = " + fashion_table(20'000), {18.6, 22.9, 25.1});
}

TEST(Oful, UsesTheTheoryRadius) {
  const std::string arms = "features = [[1, 0], [0, 1]], theta = [0.6, 0.8]";
  const Results results = run(fmt::format(R"(
    horizon = 1
    ties = "lowest"
    oracle = {{ type = "linear", noise = 0.5, {} }}
    learner = [{{ type = "oful", ridge = 4, delta = 0.1, monitors = ["played-confidence"] }}])",
                                          arms));
  // The first play is arm 0, whose estimate is 0, mean 0.6 and width 1/2.
  const double radius = 0.5 * std::sqrt(2 * std::numbers::ln10) + 2;
  EXPECT_THAT(finals(results, "played_confidence"),
              ElementsAre(DoubleNear(0.6 / (radius / 2), 1e-12)));
  EXPECT_THAT(finals(results, "log_det"), ElementsAre(DoubleNear(std::log(5.0 / 4), 1e-12)));
}

TEST(Oful, MeetsTheClaimsOfItsMonitorsUnlessItsRadiusIsTooSmall) {
  const Results results = run(R"(
    trials = 20
    horizon = 300
    oracle = { type = "linear", dimension = 5, arms = 20, noise = 0.5 }
    learner = [{ type = "oful", delta = 1e-4, monitors = ["played-confidence", "elliptical-potential"] },
               { type = "oful", name = "rash", radius = 0.05, monitors = ["played-confidence"] }])");
  EXPECT_THAT(finals(results, "played_confidence"), Each(AllOf(Gt(0), Le(1))));
  EXPECT_THAT(finals(results, "played_confidence", 1), Each(Gt(1)));
  // Unit arms make the first width 1, and w / (2 ln(1 + w)) is largest there.
  EXPECT_THAT(finals(results, "elliptical_potential"),
              Each(DoubleNear(1 / (2 * std::log(2)), 1e-9)));
  EXPECT_THAT(finals(results, "elliptical_potential", 1), Each(::testing::IsNan()));
}

TEST(Monitors, StoreTheStepOfTheWorstRatio) {
  // Radius 1 plays arm 0, whose error of 0.1 is within its width, and then arm 1, whose is 0.9.
  const Results results = run(R"(
    horizon = 5
    ties = "lowest"
    oracle = { type = "linear", noise = 0, features = [[1, 0], [0, 1]], theta = [0.1, 0.9] }
    learner = [{ type = "oful", radius = 1, monitors = ["played-confidence"] }])");
  EXPECT_THAT(curve(results, "played_confidence"), ElementsAre(0.1, 0.9, 0.9, 0.9, 0.9));
  EXPECT_THAT(curve(results, "played_confidence_step"), ElementsAre(1, 2, 2, 2, 2));
}

TEST(Greedy, NeverLeavesAnArmThatPays) {
  EXPECT_THAT(picks(R"(
    horizon = 4
    ties = "lowest"
    oracle = { type = "linear", noise = 0, features = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], theta = [-1, 0.1, 1] }
    learner = [{ type = "greedy" }])"),
              ElementsAre(0, 1, 1, 1));
}

TEST(RandomSearch, LosesTheMeanGap) {
  const Results results = run(R"(
    trials = 100
    horizon = 100
    oracle = { type = "linear", features = [[1], [0.5], [0]], theta = [1] }
    learner = [{ type = "random" }])");
  // A round's regret has mean 1/2 and variance 1/6.
  EXPECT_NEAR(estimate_mean(finals(results, "regret")).mean, 50, 4 * std::sqrt(1.0 / 6));
}

class SmallPool : public ::testing::Test {
 protected:
  std::string scenario(const std::string& head, const std::string& learner,
                       const std::vector<int>& points, const std::vector<int>& labels) const {
    const auto rows = static_cast<std::uint32_t>(points.size());
    return fmt::format(R"({}
      learner = [{{ type = "{}" }}]
      oracle = {{ type = "dataset-search", positive = 1, start = 0, data = {{ path = "{}", labels = "{}" }} }})",
                       head, learner, scratch_.write("x.idx", idx({rows}, points)),
                       scratch_.write("y.idx", idx({rows}, labels)));
  }

 private:
  Scratch scratch_;
};

TEST_F(SmallPool, NearestGoesOutwardsAndTheStartIsFree) {
  const std::string toml = scenario("horizon = 9\nties = 'lowest'", "nearest",
                                    {10, 30, 12, 8, 11, 0}, {1, 1, 0, 1, 0, 0});
  EXPECT_THAT(picks(toml), ElementsAre(4, 2, 3, 5, 1));
  const Results results = run(toml);
  EXPECT_THAT(curve(results, "found"), ElementsAre(0, 0, 1, 1, 2, 2, 2, 2, 2));
  // Each miss costs 2 while a positive is on offer, but any five items hold at most two positives.
  EXPECT_THAT(curve(results, "regret"), ElementsAre(2, 4, 4, 6, 6, 6, 6, 6, 6));
  EXPECT_THAT(curve(results, "static_regret"), ElementsAre(2, 4, 2, 2, 0, 0, 0, 0, 0));
  EXPECT_THAT(results.statuses, ElementsAre(Status::done));
}

TEST_F(SmallPool, DuplicateRowsAreEachShownOnceInBatches) {
  for (const char* learner :
       {"oful", "linear-thompson", "gloc", "nearest-adaptive", "ens", "random"}) {
    const auto events = trace(scenario_from(
        scenario("horizon = 20\nlabelers = { count = 2, latency = 1, batch = 6 }", learner,
                 {3, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2}, {1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0})));
    std::vector<double> times;
    for (const Value& event : events) {
      if (event["event"].text() == "query") times.push_back(event["time"].real());
    }
    const auto items = field(events, "query", "item");
    EXPECT_THAT(times, ElementsAre(0, 0, 0, 0, 0, 0, 3, 3, 3, 3)) << learner;
    EXPECT_EQ(std::set(items.begin(), items.end()).size(), 10) << learner;
    EXPECT_EQ(events.back()["status"].text(), "done");
  }
}

}  // namespace
}  // namespace askbench::test
