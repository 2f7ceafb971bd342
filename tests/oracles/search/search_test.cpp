#include "sim/protocols/search.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "oracles/search/sparse_fit.hpp"
#include "sim/math/kernels.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/tables.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

using Marks = std::vector<std::uint32_t>;

class SearchOracles : public Tables {
 protected:
  std::unique_ptr<Search::Oracle> drawn(const char* type, const std::string& keys,
                                        std::uint64_t trial = 0) {
    return bench_.oracle<Search>(type, keys, trial, path(""));
  }

  /// Twelve rows whose labels go 0, 1, 2, 0, ...
  std::string pool() const {
    std::string text = "x,up,left,y\n";
    for (int row = 0; row < 12; ++row) text += fmt::format("{},1,{},{}\n", row, row % 2, row % 3);
    write("pool.csv", text);
    return fmt::format("data = {{ path = '{}', label_column = 'y' }}\n", path("pool.csv"));
  }

  /// How often each set of marks comes with an item's reward.
  static std::map<Marks, double> mark_shares(Search::Oracle& oracle, Item item) {
    std::map<Marks, double> shares;
    for (int i = 0; i < 10'000; ++i) shares[oracle.answer(item).marks] += 1e-4;
    return shares;
  }

 private:
  Workbench bench_;
};

TEST_F(SearchOracles, SparseArmsAndParameterHaveTheirCounts) {
  const auto oracle =
      drawn("linear",
            "dimension = 50\narms = 30\narm_nonzeros = 7\ntheta_nonzeros = 4\ntheta_length = 2");
  EXPECT_EQ(oracle->setup().features->sparse()->values.size(), 30 * 7);
  EXPECT_DOUBLE_EQ(oracle->setup().rewards.theta_bound, 2);
  int relevant = 0;
  for (std::size_t j = 0; j < 50; ++j) relevant += oracle->truth().relevant(j) ? 1 : 0;
  EXPECT_EQ(relevant, 4);
}

TEST_F(SearchOracles, TheGapIsExactAndArmsStayOnTheSphere) {
  for (std::uint64_t trial = 0; trial < 50; ++trial) {
    const double gap = trial % 2 == 0 ? 0.01 : 1.9;
    const auto oracle = drawn(
        "linear", fmt::format("dimension = 2\narms = 3\ntheta_length = 2\ngap = {}", gap), trial);
    const Search::Truth& truth = oracle->truth();
    EXPECT_NEAR(truth.mean(truth.ranking()[0]) - truth.mean(truth.ranking()[1]), gap, 1e-9);
    for (std::size_t arm = 0; arm < 3; ++arm)
      EXPECT_NEAR(length(oracle->setup().features->row(arm)), 1, 1e-9);
  }
}

TEST_F(SearchOracles, LogisticAndMisspecifiedMeans) {
  const std::string arms = "features = [[1], [-2]]\ntheta = [1]\n";
  const auto logistic = drawn("linear", arms + "link = 'logistic'");
  EXPECT_NEAR(logistic->truth().mean(0), 0.731059, 1e-6);
  std::map<double, double> shares;
  for (int i = 0; i < 10'000; ++i) shares[logistic->answer(0).reward] += 1e-4;
  EXPECT_EQ(shares.size(), 2);
  EXPECT_NEAR(shares[1], 0.731, 4 * 0.0045);
  const double offset = drawn("linear", arms + "misspecification = 0.1")->truth().mean(1) + 2;
  EXPECT_THAT(std::abs(offset), AllOf(::testing::Gt(0), ::testing::Le(0.1)));
  EXPECT_THAT(*drawn("end-of-optimism", "epsilon = 0.25")->truth().means(),
              ElementsAre(1, 0, 0.75));
}

TEST_F(SearchOracles, ChangingArmsAreScoredInTheirOwnRound) {
  // In one dimension an arm is 1 or -1, and so is its mean.
  const auto oracle = drawn("linear", "dimension = 1\narms = 2\nnoise = 0\nchanging = true");
  const double theta = oracle->truth().mean(0) * oracle->arms()->row(0)[0];
  std::vector<double> totals(2);
  double best = 0;
  for (int round = 0; round < 40; ++round) {
    const Search::Arms arms = oracle->arms();
    EXPECT_EQ(oracle->answer(0).reward, theta * arms->row(0)[0]);
    for (std::size_t arm = 0; arm < 2; ++arm) totals[arm] += theta * arms->row(arm)[0];
    best += std::max(theta * arms->row(0)[0], theta * arms->row(1)[0]);
  }
  const Results results = run(R"(
    seed = 1
    horizon = 40
    labelers = { count = 7, latency = 1 }
    oracle = { type = "linear", dimension = 1, arms = 2, changing = true }
    learner = [{ type = "fixed", item = 0 }, { type = "fixed", name = "second", item = 1 }])");
  for (std::size_t arm = 0; arm < 2; ++arm) {
    EXPECT_THAT(finals(results, "regret", arm), ElementsAre(best - totals[arm]));
    EXPECT_THAT(finals(results, "static_regret", arm),
                ElementsAre(std::ranges::max(totals) - totals[arm]));
  }
}

TEST_F(SearchOracles, ContextualArmsAreTheRowInEachClasssBlock) {
  const auto oracle = drawn("contextual", pool());
  for (int round = 0; round < 20; ++round) {
    const std::vector<double> arm = oracle->arms()->row(1);
    EXPECT_THAT(arm, ElementsAre(0, 0, 0, 0, arm[4], 1, std::fmod(arm[4], 2), 1, 0, 0, 0, 0));
    EXPECT_EQ(oracle->answer(1).reward, std::fmod(arm[4], 3) == 1 ? 1 : 0);
  }
  EXPECT_DOUBLE_EQ(oracle->setup().lengths().shortest, std::sqrt(0 + 1 + 0 + 1));
  EXPECT_DOUBLE_EQ(oracle->setup().lengths().longest, std::sqrt(121 + 1 + 1 + 1));
  EXPECT_EQ(drawn("contextual", pool() + "intercept = false")->arms()->columns(), 9);
}

TEST_F(SearchOracles, ContextualRowsComeOnceInEachPass) {
  const auto oracle = drawn("contextual", pool());
  std::vector<std::vector<Item>> passes(3);
  for (std::vector<Item>& pass : passes) {
    while (pass.size() < 12) pass.push_back(static_cast<Item>(oracle->answer(0).arms->row(0)[0]));
    EXPECT_TRUE(std::ranges::is_permutation(pass, first_items(12)));
  }
  EXPECT_NE(passes[0], passes[1]);
}

TEST_F(SearchOracles, TheInterceptLetsAThresholdBeLearntAfterAnyTransform) {
  write("sizes.csv", "size,y\n1,small\n5,big\n1,small\n1,small\n");
  for (const char* transform : {"", "'standardize'"}) {
    const Results results =
        run(fmt::format("horizon = 2000\nlearner = [{{ type = 'oful' }}]\noracle = {{ type = "
                        "'contextual', data = {{ "
                        "path = '{}', label_column = 'y', transform = [{}] }} }}",
                        path("sizes.csv"), transform));
    EXPECT_GT(finals(results, "precision")[0], 0.95);
  }
}

TEST_F(SearchOracles, AClassThatIsFilteredOutIsNoArm) {
  pool();
  const auto oracle =
      drawn("contextual", "data = { path = 'pool.csv', label_column = 'y', where.y = [0, 2] }");
  EXPECT_EQ(oracle->arms()->rows(), 2);
}

TEST_F(SearchOracles, OnlyFeaturesThatTheItemHasAreMarked) {
  const std::string arm = "features = [[1, 0, 1, 1]]\ntheta = [1, 1, 0, 0]\n";
  auto shares = mark_shares(
      *drawn("linear", arm + "marks = { probability = 0.3, wrong = 0.1, groups = [[2, 3]] }"), 0);
  EXPECT_EQ(shares.size(), 4);
  EXPECT_NEAR(shares[Marks{0}], 0.3 * 0.9, 0.02);
  EXPECT_NEAR((shares[Marks{2, 3}]), 0.7 * 0.1, 0.02);
  const std::string image = "features = [[1, 1, 1, 1, 1, 1]]\ntheta = [0, 0, 0, 0, 1, 0]\n";
  EXPECT_THAT(
      drawn("linear", image + "marks = { probability = 1, groups = { width = 3, size = 2 } }")
          ->answer(0)
          .marks,
      ElementsAre(0, 1, 3, 4));
}

TEST_F(SearchOracles, RelevanceComesFromClassesACycleOrRewards) {
  const auto positives = [&](const std::string& keys, std::uint64_t trial = 0) {
    const auto oracle = drawn("dataset-search", pool() + keys, trial);
    const auto items = oracle->truth().ranking().first(oracle->truth().positives());
    for (const auto& start : oracle->setup().start)
      EXPECT_TRUE(oracle->truth().positive(start.item));
    return std::vector(items.begin(), items.end());
  };
  EXPECT_THAT(positives("positive = [0, 2]\nstarts = 3"), ElementsAre(0, 2, 3, 5, 6, 8, 9, 11));
  EXPECT_THAT(positives("cycle = 'all'", 4), ElementsAre(1, 4, 7, 10));
  EXPECT_THAT(positives("cycle = [2, 0]", 4), ElementsAre(2, 5, 8, 11));
  EXPECT_THAT(positives("reward_above = 0.5\nstart = [1, 2]"),
              ElementsAre(2, 5, 8, 11, 1, 4, 7, 10));
  EXPECT_EQ(positives("positive = 0\nrarity = 0.2").size(), 2);
  EXPECT_THAT(refusal([&] { positives("positive = 0\nrarity = 0.5"); }), HasSubstr("4 of 12"));
  EXPECT_THAT(refusal([&] { positives("positive = 0\ncycle = 'all'"); }), HasSubstr("exactly one"));
}

TEST_F(SearchOracles, APoolRecordsPrecisionRecallTheGoalAndFeatures) {
  // From row 0, `nearest` plays 1, 2, 3, ...; rows 3, 6 and 9 are positive, and odd rows have
  // `left`.
  const Results results =
      run("ties = 'lowest'\nhorizon = 6\nlearner = [{ type = 'nearest' }]\n[oracle]\ntype = "
          "'dataset-search'\n" +
          pool() +
          "positive = 0\nstart = 0\ngoal = 2\nmarks = { relevant = ['Left'], probability = 1, "
          "wrong = 1 }");
  EXPECT_THAT(curve(results, "precision"), ElementsAre(0, 0, 1.0 / 3, 0.25, 0.2, 2.0 / 6));
  EXPECT_THAT(finals(results, "recall"), ElementsAre(2.0 / 3));
  EXPECT_TRUE(std::isnan(curve(results, "queries_to_goal")[4]));
  EXPECT_THAT(finals(results, "queries_to_goal"), ElementsAre(6));
  EXPECT_THAT(curve(results, "features_found"), Each(1));
}

TEST_F(SearchOracles, ReplayedMarksFollowTheirRowsThroughAShuffle) {
  pool();
  write("marks.csv", "row,feature\n5,left\n5,up\n7,0\n");
  const auto oracle =
      drawn("dataset-search",
            "positive = 0\nmarks.replay = 'marks.csv'\n"
            "data = { path = 'pool.csv', label_column = 'y', rows = [2, 12], shuffle = true }");
  std::map<double, Marks> marks;
  for (Item item = 0; item < 10; ++item) {
    if (const Marks given = oracle->answer(item).marks; !given.empty())
      marks[oracle->setup().features->row(item)[0]] = given;
  }
  EXPECT_EQ(marks, (std::map<double, Marks>{{5, {1, 2}}, {7, {0}}}));
}

TEST(SparseFit, FindsTheFeaturesThatMadeTheLabels) {
  Random random(24, 0, "fit");
  const auto pool = make_pool("gaussian", 600, 40, random);
  std::vector<double> means(600);
  for (std::size_t row = 0; row < 600; ++row)
    means[row] = pool->row(row)[3] - pool->row(row)[17] + 0.7 * pool->row(row)[31] - 1;
  std::vector<std::uint8_t> expected(40);
  expected[3] = expected[17] = expected[31] = 1;
  EXPECT_EQ(sparse_fit_support(*pool, Search::Truth(means, 0), 3), expected);
}

}  // namespace
}  // namespace askbench::test
