#include "analysis/statistics/paired.hpp"
#include "sim/protocols/cover/greedy_order.hpp"
#include "tests/support/files.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

TEST(GreedyOrder, ALatePositionBorrowsFromTheOneBefore) {
  // Item 3 covers four rows, item 2 two of those and item 1 one. The last needs item 0 or item 2.
  const Scratch scratch;
  Workbench bench;
  const auto oracle = bench.oracle<Cover>(
      "set-cover", "draw = 'each-once'\npath = '" +
                       scratch.write("s.txt", "5 4  1 1 1 1  2 3 4  2 3 4  2 2 4  1 4  2 1 3") +
                       "'");
  Cover::Truth log;
  for (int round = 0; round < 5; ++round)
    log.push_back(oracle->answer(first_items(4)).objectives[0]);
  const Cover::Setup setup{oracle->setup().costs};  // The lowest id wins ties.
  const auto objectives = distinct_objectives(log);
  EXPECT_THAT(greedy_order(GainRule::relative, setup, objectives), ElementsAre(3, 0, 1, 2));
  EXPECT_THAT(greedy_order(GainRule::relative, setup, objectives, 3), ElementsAre(3, 2, 0, 1));
}

TEST(Triage, HalvesAdaptiveResidualsRegretAgainstObliviousAdversaries) {
  const Results results = run(R"(
    trials = 12
    horizon = 500
    reference = "offline-optimal"
    oracle = { type = "search-ranking", items = 9, queries = 30 }
    learner = [{ type = "triage" }, { type = "adaptive-residual" }]
    sweep."oracle.draw" = ["uniform", "rotating", "switching"]
  )");
  for (std::size_t point = 0; point < 3; ++point) {
    std::vector<double> halves = finals(results, "regret", 1, point);
    for (double& half : halves) half /= 2;
    EXPECT_GT(Paired(halves, finals(results, "regret", 0, point), 0).difference.mean, 0) << point;
  }
}

TEST(Triage, FollowsAChangeWithinAFewWindows) {
  const Results results = run(R"(
    trials = 8
    horizon = 1100
    oracle = { type = "ad-placement", items = 10, draw = "rotating" }
    change = [{ after = 900, rotate = 5 }]
    learner = [{ type = "triage" }, { type = "triage", name = "slow", window = 5000 }]
  )");
  // The best ordering takes 2 in nine rounds of ten, and otherwise from 3 to 10: 2.45.
  EXPECT_THAT(finals(results, "recent_cover_time", 0), Each(::testing::Lt(3)));
  EXPECT_THAT(finals(results, "recent_cover_time", 1), Each(::testing::Gt(3)));
}

}  // namespace
}  // namespace askbench::test
