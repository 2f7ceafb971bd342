#include <fmt/core.h>

#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// The means of the two arms are 1 and 0, and a design plays them in turn.
Results play_two_arms(const std::string& labelers) {
  return run(fmt::format(R"(
    trials = 3
    horizon = 400
    labelers = {{ {} }}
    oracle = {{ type = "linear", features = [[1, 0], [0, 1]], theta = [1, 0] }}
    learner = [{{ type = "phased-elimination" }}])",
                         labelers));
}

TEST(PhasedElimination, PlaysBlindUntilAnAnswerComes) {
  for (const char* labelers : {"batch = 400", "count = 1000, arrival_rate = 1, latency = 5000"}) {
    const Results results = play_two_arms(labelers);
    EXPECT_THAT(finals(results, "regret"), Each(200)) << labelers;
    EXPECT_EQ(results.usage({}).waits, 0) << labelers;
  }
}

TEST(PhasedElimination, LearnsFromLateAndLostAnswersWithoutWaiting) {
  for (const char* labelers : {"batch = 20", "count = 1000, arrival_rate = 1, latency = 20",
                               "abstain = 0.5, retries = 0"}) {
    const Results results = play_two_arms(labelers);
    EXPECT_THAT(finals(results, "active_arms"), Each(1)) << labelers;
    EXPECT_THAT(finals(results, "regret"), Each(::testing::Lt(50))) << labelers;
    EXPECT_EQ(results.usage({}).steps, 400) << labelers;
    EXPECT_EQ(results.usage({}).waits, 0) << labelers;
  }
}

}  // namespace
}  // namespace askbench::test
