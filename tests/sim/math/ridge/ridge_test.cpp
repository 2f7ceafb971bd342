#include "sim/math/ridge/ridge.hpp"

#include <cmath>

#include "learners/search/models/ball_projection.hpp"
#include "sim/math/kernels.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

/// A row has one value, or all 25.
std::vector<double> draw_row(bool sparse, Random& random) {
  if (!sparse) return make_pool("low-rank", 1, 25, random)->row(0);
  std::vector<double> x(25);
  x[random.below(x.size())] = random.normal();
  return x;
}

/// Calls `check` after each of enough observations to pass through every form of the factor: the
/// sparse dual, the dense dual from the 15th, and the primal from the 23rd.
void in_every_form(
    const std::function<void(const Ridge&, std::span<const double> x, Random&)>& check) {
  Random random(7, 0, "ridge");
  const std::vector<double> x = draw_row(false, random);
  Ridge ridge(25, 0.02);
  for (int row = 1; row < 60; ++row) {
    ridge.add(draw_row(row <= 10, random), 1);
    check(ridge, x, random);
  }
}

TEST(Ridge, AgreesWithLongDoublesAtAnyDensityAndRidge) {
  Random random(8, 0, "ridge");
  for (const int sparse_rows : {0, 10, 60}) {
    for (const double lambda : {1e-5, 1e-2, 1e3}) {
      const std::vector<double> probe = draw_row(false, random);
      Ridge ridge(25, lambda);
      PlainRidge plain(25, lambda);
      std::vector<double> x;
      for (int row = 0; row < 60; ++row) {
        if (row % 3 == 0) x = draw_row(row < sparse_rows, random);  // Repeats cancel most.
        const double y = random.normal();
        ridge.add(x, y);
        plain.add(x, y);
        for (const std::vector<double>& point : {probe, x}) {
          // The digits that a difference of terms of size |x|^2 / ridge may lose.
          const double room = 1e-13 * (1 + dot(point, point) / lambda);
          EXPECT_NEAR(ridge.squared_width(point), std::pow(plain.predict(point).width, 2), room);
          EXPECT_NEAR(ridge.predict(point).mean, plain.predict(point).mean, room);
        }
        EXPECT_NEAR(ridge.log_det(), plain.log_det(), 1e-13 * (100 + 100 / lambda));
      }
    }
  }
}

TEST(Ridge, ShrinkageIsWhatTheWidthsLose) {
  double before = std::nan("");
  in_every_form([&](const Ridge& ridge, std::span<const double> x, Random&) {
    if (std::isnan(before)) before = dot(x, x) / 0.02;
    EXPECT_NEAR(before - ridge.squared_width(x), std::pow(dot(x, ridge.shrinkage()), 2), 1e-10);
    before = ridge.squared_width(x);
  });
}

TEST(Ridge, SolvingUndoesMultiplyingAndGivesTheWidth) {
  in_every_form([](const Ridge& ridge, std::span<const double> x, Random&) {
    EXPECT_LT(squared_distance(ridge.multiply(ridge.solve(x)), x), 1e-20);
    EXPECT_NEAR(dot(x, ridge.solve(x)), ridge.squared_width(x), 1e-10);
  });
}

TEST(Ridge, TheWidthsOfManyRowsAreThoseOfEach) {
  in_every_form([](const Ridge& ridge, std::span<const double> /*x*/, Random& random) {
    for (const std::size_t count : {3, 37}) {
      const auto rows = make_pool("uneven", count, 25, random);
      const std::vector<double> widths = ridge.squared_widths(*rows);
      ASSERT_EQ(widths.size(), count);
      for (std::size_t row = 0; row < count; ++row)
        EXPECT_NEAR(widths[row], ridge.squared_width(rows->row(row)), 1e-14 * widths[row]);
    }
  });
}

TEST(Ridge, SamplesHaveTheWidthAsTheirDeviation) {
  in_every_form([](const Ridge& ridge, std::span<const double> x, Random& random) {
    double variance = 0;
    for (int i = 0; i < 1000; ++i) variance += std::pow(dot(x, ridge.sample(random)), 2) / 1000;
    EXPECT_NEAR(variance / ridge.squared_width(x), 1,
                4.5 * std::sqrt(2.0 / 1000));  // For 59 checks.
  });
}

TEST(BallProjection, MeetsTheConditionsForTheNearestPoint) {
  // It lies on the sphere, and V (x - it) points straight out of it.
  in_every_form([](const Ridge& ridge, std::span<const double> x, Random& random) {
    const double bound = length(x) * (0.01 + 0.98 * random.uniform());
    std::vector<double> nearest(x.begin(), x.end());
    project_onto_ball(ridge, bound, nearest);
    EXPECT_NEAR(length(nearest), bound, 1e-10);
    std::vector<double> moved(x.begin(), x.end());
    add_scaled(-1, nearest, moved);
    const std::vector<double> normal = ridge.multiply(moved);
    EXPECT_NEAR(dot(normal, nearest) / length(normal) / bound, 1, 1e-12);
  });
}

TEST(Ridge, NeedsNoSquareMatrixInAMillionDimensions) {
  std::vector<double> x(1'000'000);
  x[123'456] = 2;
  Ridge ridge(x.size(), 1);
  for (int i = 0; i < 3; ++i) ridge.add(x, 1);
  EXPECT_NEAR(ridge.squared_width(x), 4.0 / 13, 1e-14);
  EXPECT_NEAR(ridge.estimate()[123'456], 6.0 / 13, 1e-14);
}

TEST(Ridge, KeepsADenseRowAmongManySparseOnes) {
  // The rows are orthogonal, so each has the width |x|^2 / (1 + |x|^2).
  std::vector<double> dense(400);
  std::fill_n(dense.begin(), 200, 1);
  Ridge ridge(dense.size(), 1);
  ridge.add(dense, 1);
  for (std::size_t column = 200; column < 230; ++column) {
    std::vector<double> x(dense.size());
    x[column] = 2;
    ridge.add(x, 1);
    EXPECT_NEAR(ridge.squared_width(x), 4.0 / 5, 1e-14);
    EXPECT_NEAR(ridge.estimate()[column], 2.0 / 5, 1e-14);
    EXPECT_NEAR(ridge.squared_width(dense), 200.0 / 201, 1e-12);
    EXPECT_NEAR(ridge.estimate()[0], 1.0 / 201, 1e-14);
  }
}

TEST(Ridge, StaysAccurateOverAMillionUpdates) {
  Random random(23, 0, "million");
  const auto pool = make_pool("offset", 8, 3, random);  // Nearly parallel rows.
  const auto scores = whitened_scores(*pool, 1);
  Ridge ridge(3, 1);
  std::vector<double> counts(8);
  std::vector<double> totals(8);
  for (int i = 0; i < 1'000'000; ++i) {
    const auto item = static_cast<std::uint32_t>(random.below(8));
    const double reward = item + random.uniform();
    ridge.add(pool->row(item), reward);
    scores->add(item, reward);
    counts[item] += 1;
    totals[item] += reward;
  }
  PlainRidge plain(3, 1);
  for (std::size_t item = 0; item < 8; ++item) {
    std::vector<double> x = pool->row(item);
    divide(x, 1 / std::sqrt(counts[item]));
    plain.add(x, totals[item] / std::sqrt(counts[item]));
  }
  const Prediction exact = plain.predict(pool->row(0));
  for (const Prediction found :
       {ridge.predict(pool->row(0)), scores->predict(0), scores->ridge().predict(pool->row(0))}) {
    EXPECT_NEAR(found.mean, exact.mean, 1e-8);
    EXPECT_NEAR(found.width / exact.width, 1, 1e-8);
  }
}

}  // namespace
}  // namespace askbench::test
