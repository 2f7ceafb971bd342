#include "analysis/statistics/rare_losses.hpp"

#include <cmath>

#include "analysis/statistics/comparison.hpp"
#include "analysis/statistics/contrast.hpp"
#include "analysis/statistics/series_limit.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(RareLosses, AreAllowedForOnlyWhereLossesAreUnsteady) {
  // Two trials both miss half of the possible ones with a chance of a quarter.
  const std::vector unsteady{1.0, std::nan(""), 5.0};
  EXPECT_DOUBLE_EQ(RareLosses(unsteady, 10, 100).allowance(0.25), 100.0 / 4);
  EXPECT_DOUBLE_EQ(RareLosses(unsteady, 10, std::nan("")).allowance(0.25), 3 * 10.0 / 4);
  EXPECT_EQ(RareLosses(unsteady, 10, 100).allowance(0.25, 100), 0);
  for (const auto& losses : {std::vector{99.0, 101.0}, {0.0, 0.0}, {-1.0, 5.0}, {3.0}})
    EXPECT_EQ(RareLosses(losses, 10, 100).allowance(0.25), 0);
}

TEST(RareLosses, WidenAComparisonByTheRangeAtItsOwnPoint) {
  Results results = run(R"(
    trials = 10
    horizon = 4
    oracle = { type = "linear", features = [[0], [1]] }
    learner = [{ type = "random" }, { type = "fixed", item = 1 }]
    sweep.oracle.theta = [[1], [3]])");
  const Results::Metric& regret = results.require_metric("regret");
  SeriesLimit limit(results, regret.series);
  EXPECT_EQ(limit.at(0, 4), 4);
  EXPECT_EQ(limit.at(1, 4), 12);
  const double allowance = RareLosses(finals(results, "regret", 0, 1), 4, 12).allowance(0.0125);
  ASSERT_GT(allowance, 0);
  const Contrast::Finding plain = Contrast(regret.series, final_scores(results, regret, 1, 0),
                                           final_scores(results, regret, 1, 1), 0)
                                      .finding(0.025);
  const Value row = compare_learners(results, {}).sections[0].records[1];
  EXPECT_DOUBLE_EQ(row["ci_low"].real(), plain.low);
  EXPECT_NEAR(row["ci_high"].real() - plain.high, allowance, 1e-9);
  results.provenance.erase("judging");
  EXPECT_TRUE(std::isnan(SeriesLimit(results, regret.series).at(1, 4)));
}

}  // namespace
}  // namespace askbench::test
