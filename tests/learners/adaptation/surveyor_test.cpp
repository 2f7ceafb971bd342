#include <cmath>

#include "analysis/statistics/paired.hpp"
#include "learners/adaptation/predictors/label_spreader.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

TEST(LabelSpreader, GivesEachPointsChanceOfReachingTheOrigin) {
  Random random(1, 0, "spread");
  const auto points = make_pool("gaussian", 120, 2, random);
  const Adaptation::Setup setup{
      {points, std::make_shared<std::vector<double>>(120)}, points, {"a"}};
  const TargetGraph graph(Geometry::of(setup, "euclidean"), 5);
  std::vector<std::vector<double>> weights(120, std::vector<double>(120));
  for (Item x = 0; x < 120; ++x) {
    const auto nearest = plain_neighbours(*points, points->row(x));
    for (int rank = 1; rank <= 5; ++rank) {
      weights[x][nearest[rank].id] += 1.0 / rank;
      weights[nearest[rank].id][x] += 1.0 / rank;
    }
  }
  LabelSpreader spreader(graph, 0.9);
  for (const Item origin : {7U, 50U, 7U}) {
    std::vector<double> chances(120);
    chances[origin] = 1;
    for (int sweep = 0; sweep < 150; ++sweep) {
      for (Item x = 0; x < 120; ++x) {
        if (x == origin) continue;
        chances[x] = 0.9 *
                     std::inner_product(chances.begin(), chances.end(), weights[x].begin(), 0.0) /
                     std::reduce(weights[x].begin(), weights[x].end());
      }
    }
    std::vector<double> found(120);
    for (const auto [x, strength] : spreader.from(origin)) found[x] = strength;
    // Each point holds back under 0.002 of the walks, which would have gone on for ten steps.
    EXPECT_THAT(found, Pointwise(DoubleNear(0.02), chances));
  }
}

constexpr const char* checkerboard = R"(
  trials = 12
  record = 1
  oracle = { type = "checkerboard", test_size = 2000 }
  learner = [{ type = "surveyor" }, { type = "anda-safe-emma" }]
)";

TEST(Surveyor, BeatsSafeEmmaOnTheCheckerboardWithHalfItsLabels) {
  const Results results = run(checkerboard);
  std::vector<double> halves = finals(results, "queries", 1);
  for (double& half : halves) half = std::ceil(half / 2);
  EXPECT_EQ(finals(results, "queries", 0), halves);
  const Paired lead(finals(results, "error", 1), finals(results, "error", 0), 0);
  EXPECT_GT(lead.difference.mean, lead.margin(0.01));
}

TEST(Surveyor, SpreadsOutABatchThatHasNoAnswersYet) {
  const Results results =
      run(checkerboard + std::string("labelers.batch = 1000\n[budget]\nqueries = 88"));
  const Paired lead(finals(results, "error", 1), finals(results, "error", 0), 0);
  EXPECT_GT(lead.difference.mean, lead.margin(0.01));
}

TEST(Surveyor, NeedsClasses) {
  EXPECT_THAT(
      refusal("oracle = { type = 'smooth-shift', noise = 1 }\nlearner = [{ type = 'surveyor' }]"),
      HasSubstr("labels that are classes"));
}

}  // namespace
}  // namespace askbench::test
