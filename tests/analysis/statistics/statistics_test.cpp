#include "analysis/statistics/statistics.hpp"

#include <cmath>

#include "analysis/checks/formula.hpp"
#include "analysis/statistics/paired.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(BinomialFloor, IsClopperAndPearsons) {
  // The tables' 95% interval for 3 of 10 is 0.0667 to 0.6525.
  EXPECT_NEAR(binomial_floor(3, 10, 0.025), 0.0667, 5e-5);
  EXPECT_NEAR(1 - binomial_floor(7, 10, 0.025), 0.6525, 5e-5);
  EXPECT_NEAR(binomial_floor(20, 20, 0.01), std::pow(0.01, 0.05), 1e-12);
  EXPECT_EQ(binomial_floor(0, 20, 0.01), 0);
}

TEST(BettingFloor, IsRarelyWrongEvenWhereStudentsOftenIs) {
  // Thirty values near 1, each of which is 0 instead with chance 0.05. A fifth of the samples have
  // no 0.
  Random random(1, 0, "rare");
  int betting = 0;
  int student = 0;
  for (int sample = 0; sample < 2000; ++sample) {
    std::vector<double> values(30);
    for (double& value : values)
      value = random.uniform() < 0.05 ? 0 : 0.99 + 0.02 * random.uniform();
    betting += betting_exceeds(values, 0.95, 0.05) ? 1 : 0;
    const Estimate estimate = estimate_mean(values);
    student += estimate.mean - estimate.margin > 0.95 ? 1 : 0;
  }
  EXPECT_LE(betting, 100);
  EXPECT_GT(student, 300);
}

TEST(SkewFloor, IsWiderOnTheSideOfTheTailAndClosesInOnStudents) {
  std::vector<double> values{0, 0, 0, 0, 0, 0, 0, 0, 0, 10};
  // The standard error is 1, the skewness 8/3, and t is 2.8214 with nine degrees of freedom.
  const double term = (2 * 2.8214 * 2.8214 + 1) / 6 / std::sqrt(10);
  EXPECT_NEAR(skew_floor(values, 0.01), 1 - 2.8214 - 10 * term, 1e-3);
  EXPECT_NEAR(skew_floor(values, 0.01, 1, 0), 1 - 2.8214 - 2 * term, 1e-3);
  EXPECT_NEAR(skew_floor(values, 0.01, 1e8), 1 - 2.3263e-4, 1e-6);
  values.back() = -10;
  EXPECT_NEAR(skew_floor(values, 0.01), -1 - 2.8214 - 50 * term, 5e-3);
  EXPECT_EQ(skew_floor(std::span(values).last(9), 0.01), -HUGE_VAL);
}

TEST(BettingFloor, ClosesInOnTheMean) {
  const std::vector<double> values{1, 2, 3, 6};
  EXPECT_LT(betting_floor(values, 0.01), 1.5);
  const double floor = betting_floor(values, 0.01, 10'000);
  EXPECT_THAT(floor, AllOf(::testing::Gt(2.95), ::testing::Lt(3)));
  EXPECT_TRUE(betting_exceeds(values, floor - 1e-4, 0.01, 10'000));
  EXPECT_FALSE(betting_exceeds(values, floor + 1e-4, 0.01, 10'000));
}

TEST(Paired, GivesStudentsOwnResultOnTheSleepData) {
  const Paired paired(std::vector{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4},
                      std::vector{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}, 0);
  EXPECT_NEAR(paired.p, 0.002833, 5e-7);
  EXPECT_NEAR(paired.difference.mean - paired.margin(0.025), 0.7001, 5e-5);
}

TEST(Paired, CountsReplicatesOnceAndTasksAsUnits) {
  EXPECT_TRUE(std::isnan(Paired(std::vector(50, 2.0), std::vector(50, 1.0), 0).p));
  std::vector<double> cycled(60);
  for (std::size_t trial = 0; trial < cycled.size(); ++trial)
    cycled[trial] = static_cast<double>(trial % 3);
  const Paired tasks(cycled, std::vector(60, 0.0), 3);
  EXPECT_EQ(tasks.difference.count, 3);
  EXPECT_NEAR(tasks.p, 1 - std::sqrt(0.6), 1e-12);  // t = sqrt(3), with two degrees of freedom.
  cycled[4] = std::nan("");
  EXPECT_THAT(Paired(cycled, cycled, 0).remark, HasSubstr("1 trials left out"));
}

TEST(Formula, ComputesAndRefuses) {
  Formula formula("a.b * log(exp(2)) + 2^3^2 - max(1, step)");
  EXPECT_THAT(formula.names(), ElementsAre("a.b", "step"));
  std::ranges::copy(std::array{3, 8}, formula.arguments().begin());
  EXPECT_DOUBLE_EQ(formula(), 6 + 512 - 8);
  for (const char* bad : {"0,5 * step", "step = 1", "sqrt(", "2 ** step", "8 sqrt(step)"})
    EXPECT_THAT(refusal([&] { Formula{bad}; }), HasSubstr("is not a formula")) << bad;
}

}  // namespace
}  // namespace askbench::test
