#include <fmt/core.h>

#include <numeric>

#include "analysis/statistics/statistics.hpp"
#include "learners/cover/experts.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

std::string swapped(const std::string& when, const std::string& head = "",
                    const std::string& learner = "type = 'fixed'") {
  return fmt::format(R"(
    horizon = 100
    oracle = {{ type = "linear", features = [[1, 0], [0, 1]], theta = [0.9, 0.1] }}
    learner = [{{ {} }}]
    change = [{{ {}, theta = [0.1, 0.9] }}]
    {})",
                     learner, when, head);
}

TEST(Change, RegretFollowsTheTruthAndStaticRegretTheBestFixedArm) {
  const Results results = run(swapped("after = 50"));
  EXPECT_NEAR(finals(results, "regret")[0], 40, 1e-9);
  EXPECT_NEAR(finals(results, "static_regret")[0], 0, 1e-9);
  EXPECT_NEAR(finals(run(swapped("after = 20")), "static_regret")[0], 0.8 * (80 - 20), 1e-9);
}

TEST(Change, ComesAtATimeGraduallyOrAgainAndAgain) {
  const auto rounds_before = [](const std::string& when, const std::string& head = "") {
    return finals(run(swapped(when, head)), "found");
  };
  // A query is scored in the world in which it was issued: here at times 0, 4, ..., 28.
  EXPECT_THAT(rounds_before("at = 30", "labelers = { count = 2, latency = 4 }"), ElementsAre(16));
  EXPECT_THAT(rounds_before("after = 10, every = 20"), ElementsAre(10 + 20 + 20));
  EXPECT_TRUE(averages(rounds_before("after = 10, over = 40", "trials = 200"), 10 + 20.5));
}

TEST(Change, LeavesTheNoiseAndTheArmsAsTheyWouldHaveBeen) {
  const std::string plain =
      "horizon = 30\nlearner = [{ type = 'oful' }]\noracle = { type = 'linear', dimension = 3, "
      "arms = 5, changing = true }\n";
  EXPECT_EQ(curve(run(plain + "change = [{ after = 9, turn = 0 }]"), "regret"),
            curve(run(plain), "regret"));
}

TEST(Change, InAPoolKeepsTheStartAndScoresTheNewClass) {
  const Scratch scratch;
  const Results results = run(fmt::format(
      "horizon = 4\nlearner = [{{ type = 'nearest' }}]\nchange = [{{ after = 1, positive = 2 }}]\n"
      "oracle = {{ type = 'dataset-search', positive = 1, start = 0, data = {{ path = '{}', labels "
      "= '{}' }} }}",
      scratch.write("x.idx", idx({7}, {0, 1, 2, 3, 4, 5, 6})),
      scratch.write("y.idx", idx({7}, {1, 1, 1, 2, 3, 2, 2}))));
  EXPECT_THAT(curve(results, "found"), ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(curve(results, "regret"), ElementsAre(0, 2, 2, 4));
  // The three 2s average 1/2 a round, and a 1 averages -1/2; the learner earned 0.
  EXPECT_THAT(finals(results, "static_regret"), ElementsAre(1));
}

TEST(Change, DoesNotGoWithAPoolThatIsThinnedByItsTruth) {
  const Scratch scratch;
  EXPECT_THAT(refusal(fmt::format("horizon = 1\nlearner = [{{ type = 'random' }}]\nchange = [{{ "
                                  "after = 1, positive = 2 }}]\n"
                                  "oracle = {{ type = 'dataset-search', positive = 1, rarity = "
                                  "0.3, data = {{ path = '{0}', labels = '{0}' }} }}",
                                  scratch.write("x.idx", idx({4}, {1, 1, 2, 2})))),
              HasSubstr("oracle.rarity: it does not go with [[change]]"));
}

TEST(Change, InCoverIsMeasuredAgainstAnOrderingForEachPhase) {
  // Of five rounds, four need items 0 and 1. After the change they need 2 and 3.
  const Results results = run(R"(
    horizon = 2400
    reference = "offline-optimal"
    oracle = { type = "ad-placement", items = 5, draw = "rotating" }
    learner = [{ type = "offline-optimal" }]
    change = [{ after = 1200, rotate = 2 }])");
  EXPECT_THAT(finals(results, "static_regret"), ElementsAre(0));
  EXPECT_NEAR(finals(results, "loss")[0] - finals(results, "regret")[0], 2400 * (0.8 * 2 + 0.2 * 4),
              1e-9);
}

TEST(Change, IsRefusedWhereLearnersWouldBeMisled) {
  EXPECT_THAT(refusal(swapped("after = 1, features = [[1, 1], [0, 1]]")),
              HasSubstr("cannot change during a trial"));
  EXPECT_THAT(refusal(swapped("after = 1, at = 1")), HasSubstr("exactly one of"));
  EXPECT_THAT(refusal(swapped("at = 1")), HasSubstr("no time passes"));
  EXPECT_THAT(refusal(swapped("after = 1, thetta = [1]")), HasSubstr("did you mean \"theta\""));
}

TEST(Forgetting, PaysInEachFamily) {
  const auto gain = [](const std::string& toml, const char* metric) {
    const Results results = run("trials = 8\nrecord = 1\n" + toml);
    std::vector<double> gains = finals(results, metric, 0);
    std::ranges::transform(gains, finals(results, metric, 1), gains.begin(), std::minus{});
    const Estimate estimate = estimate_mean(gains);
    return estimate.mean - estimate.margin;
  };
  EXPECT_GT(gain(R"(horizon = 900
    oracle = { type = "linear", dimension = 3, arms = 20 }
    change = [{ after = 500, turn = 90 }]
    learner = [{ type = "oful", radius = 0.5 }, { type = "sliding-window-oful", radius = 0.5, window = 60 }])",
                 "regret"),
            0);
  EXPECT_GT(gain(R"(oracle = { type = "smooth-shift", test_size = 500, stream = true }
    change = [{ after = 600, concept_shift = 1 }]
    learner = [{ type = "anda-sequential" }, { type = "anda-sequential", name = "b", expire = 300 }])",
                 "error"),
            0);
  EXPECT_GT(gain(R"(horizon = 3000
    oracle = { type = "ad-placement", items = 10 }
    change = [{ after = 2000, rotate = 5 }]
    learner = [{ type = "adaptive-residual", experts = "hedge" }, { type = "adaptive-residual", name = "b", share = 0.001 }])",
                 "regret"),
            0);
}

TEST(Forgetting, AWindowThatHoldsEverythingIsOful) {
  EXPECT_EQ(picks(swapped("after = 50", "", "type = 'sliding-window-oful'")),
            picks(swapped("after = 50", "", "type = 'oful'")));
}

TEST(Forgetting, FixedShareMixesAfterEachUpdate) {
  Experts experts(2, Experts::Rule::hedge, std::log(3.0), 0.2);
  experts.update(std::vector{1.0, 0.0});
  EXPECT_NEAR(experts.probability(0), 0.8 * 0.75 + 0.1, 1e-12);
  experts.update(std::vector{1.0, 0.0});
  EXPECT_NEAR(experts.probability(0), 0.8 * 2.1 / 2.4 + 0.1, 1e-12);
}

}  // namespace
}  // namespace askbench::test
