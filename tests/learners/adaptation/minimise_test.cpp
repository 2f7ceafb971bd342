#include "learners/adaptation/predictors/minimise.hpp"

#include <cmath>

#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(Minimise, FindsAKnownMinimumAtAnyScale) {
  // The sum of (j + 1) ln cosh(x_j / scale - j) is least at x_j = j scale.
  for (const double scale : {1e-40, 1e-6, 1.0, 1e6, 1e12}) {
    std::vector<double> point(7);
    minimise(
        [&](std::span<const double> x, std::span<double> gradient) {
          double value = 0;
          for (std::size_t j = 0; j < x.size(); ++j) {
            const auto centre = static_cast<double>(j);
            const double gap = x[j] / scale - centre;
            value += (centre + 1) * (std::abs(gap) + std::log1p(std::exp(-2 * std::abs(gap))));
            gradient[j] = (centre + 1) * std::tanh(gap) / scale;
          }
          return value;
        },
        point);
    for (std::size_t j = 0; j < point.size(); ++j)
      EXPECT_NEAR(point[j] / scale, static_cast<double>(j), 1e-5) << scale;
  }
}

}  // namespace
}  // namespace askbench::test
