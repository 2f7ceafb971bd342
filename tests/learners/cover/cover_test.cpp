#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "analysis/statistics/statistics.hpp"
#include "learners/cover/experts.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

using Rule = Experts::Rule;

TEST(Experts, HedgeSurvivesLargeTotals) {
  Experts experts(2, Rule::hedge, 1);
  for (int round = 0; round < 1000; ++round) experts.update(std::vector{0.0, 0.0});
  experts.update(std::vector{1.0, 0.0});  // The losses are now 1000 and 1001.
  EXPECT_NEAR(experts.probability(0), 0.7311, 5e-5);
  EXPECT_NEAR(experts.probability(1), 0.2689, 5e-5);
}

/// Normal-Hedge's probabilities from their definition, with c found by bisection unless it is 1.
std::vector<double> plain_normal_hedge(std::vector<double> regrets, bool modified) {
  for (double& regret : regrets) regret = std::max(regret, 0.0);
  const auto potential = [&](double scale) {
    long double sum = 0;
    for (const double regret : regrets) sum += std::exp(0.5L * regret * regret / scale);
    return sum / static_cast<long double>(regrets.size());
  };
  double low = modified ? 1 : 1e-9;
  double high = modified ? 1 : 1e9;
  for (int i = 0; i < 100; ++i) {
    const double middle = std::sqrt(low * high);
    (potential(middle) > std::numbers::e ? low : high) = middle;
  }
  const auto weight = [&](double regret) {
    return regret * std::exp(0.5L * regret * regret / low);
  };
  long double total = 0;
  for (const double regret : regrets) total += weight(regret);
  for (double& regret : regrets) regret = static_cast<double>(weight(regret) / total);
  return regrets;
}

void check_normal_hedge(Rule rule) {
  Random random(10, 0, "gains");
  Experts experts(6, rule, 0);
  std::vector<double> regrets(6);
  for (int round = 0; round < 200; ++round) {
    std::vector<double> gains(6);
    double expected = 0;
    for (std::uint32_t v = 0; v < 6; ++v) {
      gains[v] = random.uniform();
      expected += experts.probability(v) * gains[v];
    }
    for (std::uint32_t v = 0; v < 6; ++v) regrets[v] += gains[v] - expected;
    experts.update(gains);
    const auto plain = plain_normal_hedge(regrets, rule == Rule::modified_normal_hedge);
    for (std::uint32_t v = 0; v < 6; ++v) ASSERT_NEAR(experts.probability(v), plain[v], 1e-9);
  }
}

TEST(Experts, NormalHedgeAgreesWithItsDefinition) { check_normal_hedge(Rule::normal_hedge); }
TEST(Experts, ModifiedNormalHedgeAgreesWithItsDefinition) {
  check_normal_hedge(Rule::modified_normal_hedge);
}

TEST(Experts, ModifiedNormalHedgeSurvivesARegretWhoseExponentialOverflows) {
  Experts experts(2, Rule::modified_normal_hedge, 0);
  // Always rewarding the less likely expert drives both regrets up.
  for (int round = 0; round < 2000; ++round) {
    const double first = experts.probability(0) < 0.5 ? 1 : 0;
    experts.update(std::vector{first, 1 - first});
    ASSERT_NEAR(experts.probability(0) + experts.probability(1), 1, 1e-12);
  }
}

TEST(Experts, SecondOrderWeightsDivideRegretByItsVariation) {
  Experts experts(3, Rule::second_order, 0);
  experts.update(std::vector{1.0, 0.8, 0.0});  // Regrets of 0.4, 0.2 and -0.6.
  EXPECT_NEAR(experts.probability(0) / experts.probability(1), (0.4 / 1.16) / (0.2 / 1.04), 1e-12);
  EXPECT_EQ(experts.probability(2), 0);
}

TEST(Experts, StayUniformWhileAllGainAlike) {
  Experts experts(7, Rule::normal_hedge, 0);
  for (int round = 0; round < 50; ++round) experts.update(std::vector(7, 0.1));
  EXPECT_DOUBLE_EQ(experts.probability(3), 1.0 / 7);
}

TEST(Experts, DrawByTheirProbabilities) {
  Experts experts(3, Rule::hedge, 1);
  experts.update(std::vector{1.0, 0.0, 0.5});
  Random random(11, 0, "draws");
  std::vector<double> shares(3);
  for (int i = 0; i < 40'000; ++i) shares[experts.draw(random)] += 1.0 / 40'000;
  for (std::uint32_t v = 0; v < 3; ++v) EXPECT_NEAR(shares[v], experts.probability(v), 4 * 0.0025);
}

TEST(OnlineGreedy, OnlyTheAdaptiveResidualRuleLearnsTheAdExample) {
  const Results results = run(R"(
    trials = 8
    horizon = 4000
    record = 2
    oracle = { type = "ad-placement", items = 25 }
    learner = [{ type = "adaptive-residual" }, { type = "cumulative" }, { type = "offline-adaptive-residual" }])");
  const auto mean = [&](std::size_t learner) {
    return estimate_mean(finals(results, "cover_time", learner)).mean;
  };
  EXPECT_LT(mean(0), 3);  // The optimum is 2.48, and a random ordering takes 17.
  EXPECT_GT(mean(1), 12);
  // Regret, from the scoring pass, is what the listed reference's own trial implies.
  for (std::size_t checkpoint = 0; checkpoint < 2; ++checkpoint) {
    const double gap = curve(results, "cover_time", {0, 1, 3})[checkpoint] -
                       curve(results, "cover_time", {0, 2, 3})[checkpoint];
    EXPECT_NEAR(curve(results, "regret", {0, 1, 3})[checkpoint],
                gap * static_cast<double>(results.steps[checkpoint]), 1e-6);
  }
  EXPECT_THAT(finals(results, "regret", 2), Each(0));
}

/// The mean of a metric's last values, for each learner.
std::vector<double> means(const std::string& toml, std::string_view metric) {
  const Results results = run(toml);
  std::vector<double> means(results.learners.size());
  for (std::size_t i = 0; i < means.size(); ++i)
    means[i] = estimate_mean(finals(results, metric, i)).mean;
  return means;
}

TEST(OnlineGreedy, EveryKindOfExpertsGainsOnTheReferenceWithCostsAndSeveralObjectives) {
  for (const char* experts : {"hedge", "normal-hedge", "modified-normal-hedge", "second-order"}) {
    const auto excess = [&](int horizon) {
      const auto regrets = means(fmt::format(R"(
        trials = 4
        horizon = {}
        oracle = {{ type = "search-ranking", items = 8, queries = 5, per_round = 2, costs = [9, 1, 9, 1, 9, 1, 9, 1] }}
        learner = [{{ type = "adaptive-residual", experts = "{}" }}, {{ type = "random" }}])",
                                             horizon, experts),
                                 "regret");
      return regrets[0] / regrets[1];
    };
    EXPECT_LT(excess(200), 1) << experts;
    EXPECT_LT(excess(3200), excess(200)) << experts;
  }
}

TEST(OnlineGreedy, LearnsTheAdExampleFromThePrefixAlone) {
  const auto times = means(R"(
    trials = 4
    horizon = 20000
    oracle = { type = "ad-placement", items = 10, information = "partial" }
    learner = [{ type = "adaptive-residual" }, { type = "cumulative" }])",
                           "recent_cover_time");
  EXPECT_LT(times[0], 3.5);  // The optimum is 2.45, and a random ordering takes 7.15.
  EXPECT_GT(times[1], 5.5);
}

TEST(OnlineGreedy, FollowsTheGoodAdviserPastAnyFixedOrdering) {
  for (const std::string information : {"full", "partial"}) {
    const auto times = means(
        "trials = 2\nhorizon = 5000\nlearner = [{ type = 'adaptive-residual' }, { type = "
        "'offline-optimal' }]\n"
        "oracle = { type = 'search-ranking', items = 10, advisers = [0, 1, 0.2], information = '" +
            information + "' }",
        "cover_time");
    EXPECT_LT(times[0], 0.7 * times[1]) << information;
  }
}

TEST(OnlineGreedy, DoesNoWorkPastTheTruncation) {
  // No single item covers the common objective, which is all that comes in the first five rounds.
  const std::string toml =
      "horizon = 5\nlearner = [{ type = 'cumulative' }]\noracle = { type = 'ad-placement', draw = "
      "'rotating', truncate = 2 }";
  EXPECT_THAT(means(toml, "evaluations"), ElementsAre(5 * (25 + 24)));
  EXPECT_THAT(means(toml, "loss"), ElementsAre(10));
}

TEST(OnlineGreedy, RefusesSettingsThatItsInformationCannotUse) {
  const std::string head = "horizon = 1\noracle.type = 'ad-placement'\n";
  EXPECT_THAT(
      refusal(
          head +
          "oracle.information = 'partial'\nlearner = [{ type = 'cumulative', experts = 'hedge' }]"),
      HasSubstr("Exp3"));
  EXPECT_THAT(refusal(head + "learner = [{ type = 'cumulative', gamma = 0.1 }]"),
              HasSubstr("full information"));
}

TEST(CoverParameters, AreRefusedWhereTheyCanHaveNoEffect) {
  const auto verdict = [](const std::string& keys) {
    return refusal("horizon = 1\nlearner = [{ type = 'random' }]\noracle.type = 'ad-placement'\n" +
                   keys);
  };
  for (const char* idle : {"oracle.period = 5", "oracle.rotate = 50", "oracle.truncate = 26"})
    EXPECT_THAT(verdict(idle), HasSubstr("can have no effect")) << idle;
  EXPECT_THAT(refusal("horizon = 1\nlearner = [{ type = 'random' }]\noracle = { type = "
                      "'search-ranking', queries = 1, draw = 'rotating' }"),
              HasSubstr("only one objective"));
  EXPECT_EQ(verdict("oracle.period = 5\nsweep.'oracle.draw' = ['uniform', 'switching']"),
            "accepted");
}

}  // namespace
}  // namespace askbench::test
