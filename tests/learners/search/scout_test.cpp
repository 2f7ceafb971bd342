#include <cmath>
#include <numbers>

#include "analysis/statistics/paired.hpp"
#include "learners/search/models/pool_kernel.hpp"
#include "learners/search/models/topics.hpp"
#include "sim/math/kernels.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

using Square = std::vector<std::vector<double>>;

Square kernel_of(const Matrix& pool) {
  const PoolKernel fitted(pool);
  Square kernel;
  std::vector<float> column(pool.rows());
  for (Item item = 0; item < pool.rows(); ++item) {
    fitted.column(item, column);
    kernel.emplace_back(column.begin(), column.end());
    EXPECT_NEAR(column[item], fitted.diagonal()[item], 1e-5);
  }
  return kernel;
}

/// Whether elimination meets only positive pivots, once a little is added to the diagonal.
bool positive_definite(Square matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const double pivot = matrix[i][i] + 1e-4;
    if (!(pivot > 0)) return false;
    for (std::size_t j = i + 1; j < matrix.size(); ++j)
      add_scaled(-matrix[j][i] / pivot, matrix[i], matrix[j]);
  }
  return true;
}

TEST(PoolKernel, IsAKernelOnEveryKindOfPool) {
  Random random(1, 0, "likeness");
  for (const std::string& kind : pool_kinds()) {
    const auto pool = make_pool(kind, 60, 40, random);
    EXPECT_TRUE(positive_definite(kernel_of(*pool))) << kind;
    EXPECT_TRUE(positive_definite(kernel_of(*sparse_copy(*pool)))) << kind;
  }
}

TEST(PoolKernel, IgnoresTheUnitAndTheOrigin) {
  const DenseMatrix plain(2, {0, 0, 1, 0, 0, 2, 3, 3});
  const DenseMatrix moved(2, {5e-90, 5e-90, 6e-90, 5e-90, 5e-90, 7e-90, 8e-90, 8e-90});
  EXPECT_THAT(kernel_of(moved)[1], Pointwise(DoubleNear(1e-4), kernel_of(plain)[1]));
}

TEST(PoolKernel, IgnoresTheOrderOfTheRows) {
  Random random(3, 0, "order");
  for (const Search::Arms& pool : {make_pool("gaussian", 520, 130, random),
                                   sparse_copy(*make_pool("sparse", 90, 70, random))}) {
    std::vector<Item> reversed = first_items(pool->rows());
    std::ranges::reverse(reversed);
    std::vector<float> forwards(pool->rows());
    std::vector<float> backwards(pool->rows());
    PoolKernel(*pool).column(0, forwards);
    PoolKernel(*select_rows(pool, reversed)).column(reversed[0], backwards);
    std::ranges::reverse(backwards);
    EXPECT_THAT(backwards, Pointwise(::testing::FloatNear(1e-4F), forwards));
  }
}

TEST(PoolKernel, RatesRowsThatShareNoWordAlike) {
  SparseRows rows;
  for (std::uint32_t word = 0; word < 50; ++word) {
    rows.push(word, 1);
    rows.end_row();
  }
  const std::vector<double> first = kernel_of(SparseMatrix(50, std::move(rows)))[0];
  EXPECT_THAT(std::vector(first.begin() + 1, first.end()), Each(first[1]));
}

TEST(Topics, KeepTheProductsOfRowsOfLowRank) {
  const DenseMatrix dense(5, {1, 2, 0, 0, 0, 0, 0, 3, 0, 1, 2, 4, 3, 0, 1});  // The third is a sum.
  const auto topics = topic_coordinates(*sparse_copy(dense)->sparse(), 5, 2);
  for (std::size_t i = 0; i < 9; ++i) {
    EXPECT_NEAR(dot(topics->row(i / 3), topics->row(i % 3)),
                dot(dense.row(i / 3), dense.row(i % 3)), 1e-9);
  }
}

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Keeps the whole covariance matrix, and finds each update's moments by summing over a grid.
struct PlainFilter {
  Square covariance;
  std::vector<double> means = std::vector<double>(covariance.size(), -1);

  double chance(Item item) const {
    return normal_below(means[item] / std::sqrt(0.1 + covariance[item][item]));
  }

  void learn(Item item, double side) {
    const std::vector<double> column = covariance[item];
    const double deviation = std::sqrt(column[item]);
    std::array<double, 3> moments{};
    for (int step = -800; step <= 800; ++step) {
      const double z = step / 100.0;
      const double weight = std::exp(-z * z / 2) *
                            normal_below(side * (means[item] + deviation * z) / std::sqrt(0.1));
      moments = {moments[0] + weight, moments[1] + weight * z, moments[2] + weight * z * z};
    }
    const double shift = moments[1] / moments[0];
    const double shrink = 1 - (moments[2] / moments[0] - shift * shift);
    add_scaled(shift / deviation, column, means);
    for (std::size_t i = 0; i < column.size(); ++i)
      add_scaled(-shrink * column[i] / column[item], column, covariance[i]);
  }
};

TEST(Scout, PlaysTheLikeliestItemOfAPlainFilter) {
  Random random(2, 0, "scout");
  const auto dense = make_pool("gaussian", 70, 6, random);
  for (const Search::Arms& pool : {dense, sparse_copy(*make_pool("sparse", 70, 50, random))}) {
    const Search::Setup setup{
        .features = pool, .repeats = false, .start = {{4, 1}}, .rewards = {.threshold = 0}};
    Workbench bench;
    const auto scout = bench.learner<Search>("scout", "", setup);
    PlainFilter plain{kernel_of(*pool)};
    plain.learn(4, 1);
    std::vector<std::uint8_t> closed(pool->rows());
    closed[4] = 1;
    for (Ticket ticket = 0; ticket < 30; ++ticket) {
      const Item item = std::get<Item>(scout->act({pool, closed}));
      ASSERT_NEAR(scout->explain(item)[0].second.real(), plain.chance(item), 1e-3);
      for (Item rival = 0; rival < closed.size(); ++rival)
        ASSERT_TRUE(closed[rival] != 0 || plain.chance(rival) < plain.chance(item) + 1e-3);
      const double reward = dense->row(item)[0] > 0.5 ? 1 : -1;
      scout->observe(ticket, item, {reward});
      plain.learn(item, reward);
      closed[item] = 1;
    }
  }
}

TEST(RarePositives, ScoutFindsMoreThanOful) {
  SKIP_WITHOUT(FASHION_MNIST);
  const Results results = run(R"(
    trials = 30
    horizon = 50
    learner = [{ type = "scout" }, { type = "oful", radius = 0.1 }, { type = "scout", name = "brief", memory = 5 }]
    oracle = { type = "dataset-search", cycle = "all", rarity = 0.02, data = )" +
                              fashion_table(5000) + "}");
  for (const std::size_t scout : {0, 2}) {
    const Paired lead(finals(results, "found", scout), finals(results, "found", 1), 0);
    EXPECT_GT(lead.difference.mean, lead.margin(0.01));
  }
}

}  // namespace
}  // namespace askbench::test
