#include "analysis/statistics/contrast.hpp"

#include <fmt/core.h>

#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

constexpr std::size_t resamples = 2000;

using RegretPair = std::array<std::vector<double>, 2>;

Results regret_pool(std::size_t trials, std::string_view size, std::string_view learners,
                    int horizon = 300) {
  return run(
      fmt::format("trials = {}\nhorizon = {}\nrecord = 1\nmetrics = ['regret']\n"
                  "oracle = {{ type = 'linear', {} }}\nlearner = [{}]",
                  trials, horizon, size, learners));
}

/// Two learners' paired regrets, of which the steadier are scaled so that the means are equal.
RegretPair equal_regrets(const Results& pool, std::size_t first, std::size_t second) {
  RegretPair regrets{finals(pool, "regret", first), finals(pool, "regret", second)};
  std::ranges::sort(regrets, {}, [](const std::vector<double>& values) {
    const Estimate estimate = estimate_mean(values);
    return estimate.deviation / estimate.mean;
  });
  const double factor = estimate_mean(regrets[1]).mean / estimate_mean(regrets[0]).mean;
  for (double& regret : regrets[0]) regret *= factor;
  return regrets;
}

/// Draws samples from paired regrets. Each goes to `judge`, with Student's p-value.
void resample_regrets(const Results& pool, const RegretPair& regrets, std::size_t trials,
                      const std::function<void(const Contrast&, double)>& judge,
                      bool allow_for_rare = true) {
  const auto rounds = static_cast<double>(pool.steps.back());
  Random random(1, trials, "resampling");
  for (std::size_t sample = 0; sample < resamples; ++sample) {
    std::array<TrialScores, 2> scores;
    while (scores[0].size() < trials) {
      const std::size_t trial = random.below(pool.trials);
      for (const std::size_t side : {0, 1})
        scores.at(side).push_back({TrialScore::Kind::scored, regrets.at(side)[trial], rounds});
    }
    const RegretPair values{scored_values(scores[0]), scored_values(scores[1])};
    const auto rare = [&](std::size_t side) {
      return allow_for_rare ? RareLosses(values.at(side), rounds, 2 * rounds) : RareLosses();
    };
    judge({pool.metrics[0].series, scores[0], scores[1], 0, {rare(0), rare(1)}},
          Paired(values[0], values[1], 0).p);
  }
}

TEST(Contrast, KeepsItsErrorRateOnSkewedRegretAndAgreesWithItsInterval) {
  // A small radius now and then locks on to a poor arm.
  const Results pool =
      regret_pool(600, "dimension = 2, arms = 10",
                  "{ type = 'oful' }, { type = 'oful', name = 'bold', radius = 0.3 }");
  for (const std::size_t trials : {8, 20, 200}) {
    std::size_t findings = 0;
    std::size_t students_findings = 0;
    resample_regrets(pool, equal_regrets(pool, 0, 1), trials,
                     [&](const Contrast& contrast, double students_p) {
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
std::array<double, 4> false_findings(const Results& pool, const RegretPair& regrets,
                                     std::size_t trials) {
  std::array<double, 4> shares{};
  resample_regrets(pool, regrets, trials, [&](const Contrast& contrast, double students_p) {
    const std::array found{students_p < 0.05, contrast.p() < 0.05, students_p < 0.01,
                           contrast.p() < 0.01};
    for (std::size_t i = 0; i < found.size(); ++i)
      shares.at(i) += found.at(i) ? 1.0 / resamples : 0;
  });
  return shares;
}

// These print the tables of docs/comparing.md, and take too long for every run.
TEST(Contrast, DISABLED_FalseFindingsOfThirtyPairs) {
  const std::string learners =
      "{ type = 'greedy' }, { type = 'oful' }, { type = 'oful', name = 'bold', radius = 0.3 }, "
      "{ type = 'linear-thompson' }, { type = 'epsilon-greedy' }, { type = 'ucb1' }";
  const std::array fitted{regret_pool(2000, "dimension = 2, arms = 10", learners),
                          regret_pool(2000, "dimension = 2, arms = 2, noise = 0.5", learners, 200)};
  const std::array fresh{regret_pool(2000, "dimension = 4, arms = 2, noise = 1", learners, 400),
                         regret_pool(2000, "dimension = 3, arms = 4, noise = 0.2", learners, 1000)};
  for (const std::size_t trials : {8, 20, 50, 200}) {
    fmt::print("| {} |", trials);
    for (const auto* pools : {&fitted, &fresh}) {
      std::array<double, 4> worst{};
      for (const Results& pool : *pools) {
        for (std::size_t second = 0; second < pool.learners.size(); ++second) {
          for (std::size_t first = 0; first < second; ++first) {
            std::ranges::transform(worst,
                                   false_findings(pool, equal_regrets(pool, first, second), trials),
                                   worst.begin(), std::ranges::max);
          }
        }
      }
      fmt::print(" {:.1f}, {:.1f} | {:.1f}, {:.1f} |", 100 * worst[0], 100 * worst[2],
                 100 * worst[1], 100 * worst[3]);
    }
    fmt::print("\n");
  }
}

TEST(Contrast, DISABLED_TrueFindings) {
  const Results pool = regret_pool(
      1000, "dimension = 5, arms = 20",
      "{ type = 'oful' }, { type = 'random' }, { type = 'epsilon-greedy' }, { type = 'greedy' }, "
      "{ type = 'linear-thompson' }, { type = 'linear-thompson', name = 'tuned', radius = 0.2 }, "
      "{ type = 'ucb1' }");
  for (const auto& [better, worse] : {std::pair(0, 1), {4, 6}, {5, 1}, {2, 4}, {2, 3}, {5, 0}}) {
    const RegretPair regrets{finals(pool, "regret", better), finals(pool, "regret", worse)};
    fmt::print("| `{}` {:.0f}, `{}` {:.0f} |", pool.learners[better],
               estimate_mean(regrets[0]).mean, pool.learners[worse],
               estimate_mean(regrets[1]).mean);
    for (const std::size_t trials : {8, 20, 32, 50, 100}) {
      const auto percent_found = [&](bool allow_for_rare) {
        double found = 0;
        resample_regrets(
            pool, regrets, trials,
            [&](const Contrast& contrast, double) {
              found += contrast.finding(0.05).favours > 0 ? 1 : 0;
            },
            allow_for_rare);
        return 100 * found / resamples;
      };
      fmt::print(" {:.0f} ({:.0f}) |", percent_found(true), percent_found(false));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace askbench::test
