#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/statistics/statistics.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/plain.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

/// Shows a learner rounds by hand.
class ByHand : public ::testing::Test {
 protected:
  void use(Search::Arms arms,
           Search::Rewards rewards = {.noise_bound = 0.5, .theta_bound = 2, .low = 0, .high = 1}) {
    setup_ = {.features = std::move(arms), .rewards = rewards};
    closed_.assign(setup_.features->rows(), 0);
  }
  void use(std::size_t columns, std::vector<double> values) {
    use(std::make_shared<DenseMatrix>(columns, std::move(values)));
  }

  std::unique_ptr<Search::Learner> make(const char* type, const std::string& keys = "") {
    return bench_.learner<Search>(type, keys, setup_);
  }
  Item act(Search::Learner& learner) const {
    return std::get<Item>(learner.act({setup_.features, closed_}));
  }
  static double explained(const Search::Learner& learner, Item item, const char* name) {
    return Value(learner.explain(item))[name].real();
  }

  /// The first item with the largest score.
  Item argmax(const std::function<double(std::span<const double>)>& score) const {
    std::vector<double> scores(closed_.size());
    for (std::size_t item = 0; item < scores.size(); ++item)
      scores[item] = score(setup_.features->row(item));
    return static_cast<Item>(std::ranges::max_element(scores) - scores.begin());
  }

 private:
  Workbench bench_;
  Search::Setup setup_;
  std::vector<std::uint8_t> closed_;
};

TEST_F(ByHand, EachTheoremsRadiusInTheTenthRound) {
  use(2, {3, 4, 0, 1});
  const auto radius = [&](const std::string& name) {
    const auto oful = make("oful", "ridge = 4\ndelta = 0.01\nscale = 3\nradius = " + name);
    for (Ticket ticket = 0; ticket < 9; ++ticket) oful->observe(ticket, 1, {0});
    return oful->belief(0).radius / 3;
  };
  const double ln10 = std::numbers::ln10;  // ln t is that, and ln(t^2 / delta) four times it.
  EXPECT_DOUBLE_EQ(radius("0.5"), 0.5);
  EXPECT_NEAR(radius("'theory'"), 0.5 * std::sqrt(std::log(13.0 / 4) + 4 * ln10) + 4, 1e-12);
  EXPECT_NEAR(radius("'dani'"), 0.5 * 32 * ln10, 1e-12);
  EXPECT_NEAR(radius("'rusmevichientong'"),
              (3 + 2 * std::log(33.0 / 4)) * std::sqrt(6.0) * ln10 + 4, 1e-12);
}

TEST_F(ByHand, TheQuadraticVariantPlaysItsFormula) {
  Random random(20, 0, "arms");
  const auto arms = make_pool("low-rank", 30, 4, random);
  use(arms);
  const auto qoful = make("qoful", "radius = 4\nc0 = 3\nridge = 2");
  PlainRidge plain(4, 2);
  for (Ticket t = 0; t < 60; ++t) {
    const double least_width = row_lengths(*arms).shortest / std::sqrt(static_cast<double>(t) + 2);
    const Item item = act(*qoful);
    ASSERT_EQ(item, argmax([&](auto x) {
                return plain.predict(x).mean +
                       2 * std::pow(plain.predict(x).width, 2) / (12 * least_width);
              }));
    const double reward = random.normal();
    qoful->observe(t, item, {reward});
    plain.add(arms->row(item), reward);
  }
}

TEST_F(ByHand, RareSwitchingHoldsAnArmUntilTheDeterminantHasDoubled) {
  use(2, {1, 0, 0, 1});
  const auto oful = make("oful", "radius = 1\nswitch_after = 1.01");
  std::vector<Item> played;
  for (Ticket t = 0; t < 12; ++t) oful->observe(t, played.emplace_back(act(*oful)), {0});
  EXPECT_THAT(played, ElementsAre(0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1));  // 1 + plays: 1, 3, 7.
}

TEST_F(ByHand, ThompsonPlaysAnArmAsOftenAsItIsBestUnderThePosterior) {
  use(2, {1, 0, 0, 1});
  const auto thompson = make("linear-thompson", "radius = 2");
  for (Ticket t = 0; t < 3; ++t) thompson->observe(t, 0, {2});
  // The difference of the two draws has mean 3/2 and variance 4 (1/4 + 1).
  double first = 0;
  for (int i = 0; i < 10'000; ++i) first += act(*thompson) == 0 ? 1e-4 : 0;
  EXPECT_NEAR(first, 0.5 * std::erfc(-1.5 / std::sqrt(10.0)), 4 * 0.0044);
}

TEST_F(ByHand, GlocFollowsItsRecurrenceInOneDimension) {
  use(std::make_shared<DenseMatrix>(1, std::vector{2.0}),
      {.noise_bound = 1, .theta_bound = 0.9, .low = -1, .high = 1, .binary = true});
  const auto gloc = make("gloc", "c = 3\nkappa = 0.1");
  double theta = 0;
  double a = 1;  // Both A and V.
  double moment = 0;
  double gradients = 0;
  for (Ticket t = 0; t < 12; ++t) {
    const double y = t % 4 == 3 ? 0 : 1;
    gloc->observe(t, 0, {2 * y - 1});
    const double g = 1 / (1 + std::exp(-2 * theta)) - y;
    a += 4;
    moment += 4 * theta;
    gradients += g * g * 4 / a;
    theta = std::clamp(theta - g * 2 / a / 0.1, -0.9, 0.9);
    ASSERT_NEAR(explained(*gloc, act(*gloc), "score"),
                2 * moment / a + std::sqrt(3 * gradients * 4 / a), 1e-9);
  }
}

TEST_F(ByHand, EpsilonGreedyReportsTheChancesThatItPlaysWith) {
  use(1, {1, 2, 3, 4});
  const auto learner = make("epsilon-greedy", "epsilon = 0.4");
  learner->observe(0, 0, {1});
  double best = 0;
  for (int i = 0; i < 10'000; ++i) {
    const Item item = act(*learner);
    ASSERT_DOUBLE_EQ(explained(*learner, item, "probability"), item == 3 ? 0.7 : 0.1);
    best += item == 3 ? 1e-4 : 0;
  }
  EXPECT_NEAR(best, 0.7, 4 * 0.0046);
}

TEST_F(ByHand, ExploreThenCommitIgnoresLaterRewards) {
  use(2, {1, 0, 0, 1});
  const auto learner = make("explore-then-commit", "rounds = 20");
  for (Ticket t = 0; t < 60; ++t) {
    const Item item = act(*learner);
    EXPECT_DOUBLE_EQ(explained(*learner, item, "probability"), t < 20 ? 0.5 : 1);
    ASSERT_TRUE(t < 20 || item == 1);
    learner->observe(t, item, {t < 20 ? 1.0 * item : -100});
  }
}

TEST_F(ByHand, Ucb1RefreshesEveryIndex) {
  use(1, {1, 1});
  const auto ucb = make("ucb1");
  for (Ticket t = 0; t < 100; ++t) ucb->observe(t, t == 0 ? 0 : 1, {t == 0 ? 0 : 0.9});
  EXPECT_EQ(act(*ucb), 0);
  EXPECT_NEAR(explained(*ucb, 0, "score"), 3.0349, 5e-5);
  EXPECT_NEAR(explained(*ucb, 1, "score"), 1.2050, 5e-5);
}

TEST_F(ByHand, Exp3WeighsALateRewardByTheChanceAtPlay) {
  use(1, {1, 1});
  const auto exp3 = make("exp3", "gamma = 0.1");
  const Item late = act(*exp3);  // At chance 1/2.
  const auto log_odds = [&] {
    const double share = (explained(*exp3, late, "probability") - 0.05) / 0.9;
    return std::log(share / (1 - share));
  };
  for (Ticket t = 1; explained(*exp3, late, "probability") > 0.1; ++t) {
    const Item item = act(*exp3);
    exp3->observe(t, item, {item == late ? 0.0 : 1.0});
  }
  act(*exp3);
  const double before = log_odds();
  exp3->observe(0, late, {1});
  act(*exp3);
  EXPECT_NEAR(log_odds() - before, 0.05 * 2, 1e-9);
}

TEST_F(ByHand, FeatureFeedbackIsOfulOnReweightedFeatures) {
  Random random(21, 0, "arms");
  const auto arms = make_pool("gaussian", 25, 5, random);
  use(arms);
  const auto soft = make("soft-ff-oful", "radius = 0.7\nboost = 9");
  const auto hard = make("ff-oful", "radius = 0.7");
  std::vector<double> marked(5);
  std::vector<Search::Example> history;
  const auto expected = [&](double on, double off) {
    const auto weighted = [&](std::span<const double> x) {
      std::vector<double> y(5);
      for (std::size_t j = 0; j < 5; ++j) y[j] = x[j] * (marked[j] != 0 ? on : off);
      return y;
    };
    PlainRidge plain(5, 1);
    for (const auto& [item, reward] : history) plain.add(weighted(arms->row(item)), reward);
    return argmax([&](auto x) {
      return plain.predict(weighted(x)).mean + 0.7 * plain.predict(weighted(x)).width;
    });
  };
  double strays = 0;
  for (Ticket t = 0; t < 400; ++t) {
    const Item item = act(*soft);
    ASSERT_EQ(item, expected(3, 1));
    strays += act(*hard) == expected(1, 0) ? 0 : 1;
    Search::Feedback feedback{random.normal()};
    if (t % 50 == 0 && t < 150) marked[feedback.marks.emplace_back(4 - t / 50)] = 1;
    history.push_back({item, feedback.reward});
    soft->observe(t, item, feedback);
    hard->observe(t, item, feedback);
  }
  // The sum of 1 / sqrt(t) is 38.6, and one uniform play in 25 is the optimistic one anyway.
  EXPECT_NEAR(strays, 37, 4 * 5.7);
}

TEST(PhasedElimination, KeepsTheBestArmAndEndsWithItAlone) {
  const Results results = run(R"(
    trials = 20
    horizon = 4000
    record = 4
    labelers = { count = 3, latency = 1 }
    oracle = { type = "linear", dimension = 3, arms = 20, gap = 0.3 }
    learner = [{ type = "phased-elimination", delta = 1e-4 }])");
  EXPECT_THAT(finals(results, "active_arms"), Each(1));
  for (std::size_t trial = 0; trial < 20; ++trial) {
    EXPECT_EQ(curve(results, "regret", {0, 0, trial})[2],
              curve(results, "regret", {0, 0, trial})[3]);
  }
}

TEST(LinearLearners, AllLearnALogisticBanditWhoseArmsChange) {
  const Results results = run(R"(
    trials = 4
    horizon = 1000
    oracle = { type = "linear", dimension = 3, arms = 10, link = "logistic", theta_length = 3, changing = true, marks.probability = 0.5 }
    learner = [{ type = "random" }, { type = "gloc" }, { type = "qgloc" }, { type = "gloc-thompson" }, { type = "oful", radius = 1 },
               { type = "linear-thompson", radius = 0.5 }, { type = "ff-oful", radius = 1 }, { type = "explore-then-commit" }])");
  for (std::size_t learner = 1; learner < results.learners.size(); ++learner) {
    EXPECT_LT(estimate_mean(finals(results, "regret", learner)).mean,
              estimate_mean(finals(results, "regret")).mean / 2)
        << results.learners[learner];
  }
}

void check_window(const Search::Arms& pool, std::size_t window, Random& random) {
  const Search::Setup setup{pool};
  Workbench bench;
  const auto learner = bench.learner<Search>(
      "sliding-window-oful", "radius = 1\nwindow = " + std::to_string(window), setup);
  const std::vector<std::uint8_t> closed(pool->rows());
  std::vector<Search::Example> answers;
  for (int round = 0; round < 25; ++round) {
    PlainRidge plain(pool->columns(), 1);
    for (const auto [item, reward] : std::span(answers).last(std::min(window, answers.size())))
      plain.add(pool->row(item), reward);
    std::vector<double> scores;
    for (Item item = 0; item < pool->rows(); ++item) {
      const auto [mean, width] = plain.predict(pool->row(item));
      scores.push_back(mean + width);
    }
    const Item pick = std::get<Item>(learner->act({pool, closed}));
    ASSERT_NEAR(scores[pick], std::ranges::max(scores), 1e-9);
    for (int told = 0; told < std::array{1, 1, 0, 2, 1, 3}.at(round % 6); ++told) {
      answers.push_back({pick, random.normal()});
      learner->observe(0, pick, {answers.back().reward});
    }
  }
}

TEST(SlidingWindow, PlaysPlainOfulOnItsLatestAnswersHoweverTheyCome) {
  Random random(5, 0, "window");
  for (const std::size_t window : {1, 6}) {
    check_window(make_pool("gaussian", 20, 9, random), window, random);
    check_window(make_pool("gaussian", 11'200, 9, random), window,
                 random);  // One that is screened.
  }
}

}  // namespace
}  // namespace askbench::test
