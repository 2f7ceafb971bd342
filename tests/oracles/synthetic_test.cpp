#include <cmath>
#include <numbers>

#include "analysis/statistics/statistics.hpp"
#include "sim/math/kernels.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

TEST(Linear, DrawsUnitArmsForEachTrialAndAddsTheStatedNoise) {
  Workbench bench;
  const std::string settings = "dimension = 4\narms = 6\nnoise = 0.3";
  const auto oracle = bench.oracle<Search>("linear", settings, 0);
  const Matrix& arms = *oracle->setup().features;
  for (std::size_t arm = 0; arm < 6; ++arm) EXPECT_DOUBLE_EQ(length(arms.row(arm)), 1);
  EXPECT_DOUBLE_EQ(oracle->setup().rewards.theta_bound, 1);
  EXPECT_NE(arms.row(0), bench.oracle<Search>("linear", settings, 1)->setup().features->row(0));
  std::vector<double> rewards(10'000);
  for (double& reward : rewards) reward = oracle->answer(2).reward;
  EXPECT_NEAR(estimate_mean(rewards).mean, oracle->truth().mean(2), 4 * 0.003);
  EXPECT_NEAR(estimate_mean(rewards).deviation, 0.3, 4 * 0.0022);
}

TEST(Checkerboard, HasTheStatedSupportsAndBayesError) {
  Workbench bench;
  const auto oracle = bench.oracle<Adaptation>("checkerboard", "test_size = 400_000");
  const auto range = [](const Matrix& points) {
    std::vector<double> values;
    for (std::size_t i = 0; i < points.rows(); ++i)
      std::ranges::copy(points.row(i), std::back_inserter(values));
    return std::vector{std::ranges::min(values), std::ranges::max(values)};
  };
  EXPECT_THAT(range(*oracle->setup().source.points), Pointwise(DoubleNear(0.01), {-1.0, 0.5}));
  EXPECT_THAT(range(*oracle->setup().target), Pointwise(DoubleNear(0.01), {-0.75, 1.0}));
  const Adaptation::Sample& test = oracle->truth().test;
  double wrong = 0;
  for (std::size_t i = 0; i < test.points->rows(); ++i) {
    const std::vector<double> x = test.points->row(i);
    const bool one =
        std::sin(2 * std::numbers::pi * x[0]) * std::sin(2 * std::numbers::pi * x[1]) < 0;
    wrong += one == ((*test.labels)[i] == 1) ? 0 : 1;
  }
  EXPECT_NEAR(wrong / 400'000, 0.0949, 4 * 0.00046);
}

}  // namespace
}  // namespace askbench::test
