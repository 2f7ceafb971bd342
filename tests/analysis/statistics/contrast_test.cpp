#include "analysis/statistics/contrast.hpp"

#include <fmt/core.h>

#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

constexpr std::size_t resamples = 2000;

Results regret_pool(std::size_t trials, std::string_view size, std::string_view learners) {
  return run(
      fmt::format("trials = {}\nhorizon = 300\nrecord = 1\nmetrics = ['regret']\n"
                  "oracle = {{ type = 'linear', {} }}\nlearner = [{}]",
                  trials, size, learners));
}

/// Draws samples from two learners' paired regrets, shifted so that their means are equal. Each
/// goes to `judge`, with Student's p-value.
void resample_equals(const Results& pool, std::array<std::size_t, 2> learners, std::size_t trials,
                     const std::function<void(const Contrast&, double)>& judge) {
  std::array regrets{finals(pool, "regret", learners[0]), finals(pool, "regret", learners[1])};
  const double shift = Paired(regrets[1], regrets[0], 0).difference.mean;
  for (double& regret : regrets[0]) regret += shift;
  Random random(1, trials, "resampling");
  for (std::size_t sample = 0; sample < resamples; ++sample) {
    std::array<TrialScores, 2> scores;
    while (scores[0].size() < trials) {
      const std::size_t trial = random.below(pool.trials);
      for (const std::size_t side : {0, 1})
        scores.at(side).push_back({TrialScore::Kind::scored, regrets.at(side)[trial], 300});
    }
    judge({pool.metrics[0].series, scores[0], scores[1], 0},
          Paired(scored_values(scores[0]), scored_values(scores[1]), 0).p);
  }
}

TEST(Contrast, KeepsItsErrorRateOnSkewedRegretAndAgreesWithItsInterval) {
  // A small radius now and then locks on to a poor arm.
  const Results pool =
      regret_pool(600, "dimension = 5, arms = 20",
                  "{ type = 'oful' }, { type = 'oful', name = 'bold', radius = 0.3 }");
  for (const std::size_t trials : {8, 20, 200}) {
    std::size_t findings = 0;
    std::size_t students_findings = 0;
    resample_equals(pool, {0, 1}, trials, [&](const Contrast& contrast, double students_p) {
      const auto [low, high, favours] = contrast.finding(0.05);
      EXPECT_EQ(favours != 0, low > 0 || high < 0);
      EXPECT_EQ(favours != 0, contrast.p() < 0.05);
      findings += favours != 0 ? 1 : 0;
      students_findings += students_p < 0.05 ? 1 : 0;
    });
    EXPECT_LE(findings, resamples / 20) << trials;
    EXPECT_TRUE(trials > 8 || students_findings > resamples / 20) << "the pool is not skewed";
  }
}

/// The share of false findings by Student and by `Contrast` at 5%, and the same at 1%.
std::array<double, 4> false_findings(const Results& pool, std::array<std::size_t, 2> learners,
                                     std::size_t trials) {
  std::array<double, 4> shares{};
  resample_equals(pool, learners, trials, [&](const Contrast& contrast, double students_p) {
    const std::array found{students_p < 0.05, contrast.p() < 0.05, students_p < 0.01,
                           contrast.p() < 0.01};
    for (std::size_t i = 0; i < found.size(); ++i)
      shares.at(i) += found.at(i) ? 1.0 / resamples : 0;
  });
  return shares;
}

// It prints the table of docs/comparing.md, and takes too long for every run.
TEST(Contrast, DISABLED_FalseFindingsOfThirtyPairs) {
  const std::string learners =
      "{ type = 'greedy' }, { type = 'oful' }, { type = 'oful', name = 'bold', radius = 0.3 }, "
      "{ type = 'linear-thompson' }, { type = 'epsilon-greedy' }, { type = 'ucb1' }";
  const std::array pools{regret_pool(3000, "dimension = 5, arms = 20", learners),
                         regret_pool(3000, "dimension = 2, arms = 10", learners)};
  for (const std::size_t trials : {8, 20, 50, 200}) {
    std::vector<std::array<double, 4>> pairs;
    for (const Results& pool : pools) {
      for (std::size_t second = 0; second < pool.learners.size(); ++second) {
        for (std::size_t first = 0; first < second; ++first)
          pairs.push_back(false_findings(pool, {first, second}, trials));
      }
    }
    fmt::print("| {} |", trials);
    for (std::size_t column = 0; column < 4; ++column) {
      std::ranges::sort(pairs, std::greater{}, [=](const auto& pair) { return pair.at(column); });
      fmt::print(" {:.1f}, {:.1f} |", 100 * pairs[0].at(column), 100 * pairs[2].at(column));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace askbench::test
