// Each kind of claim is set right at the truth of a pool of real trials, and judged on samples from
// that pool. So every `violated` is a false alarm, and every `holds` would be wrong of a claim just
// past the truth.

#include <fmt/format.h>

#include <set>

#include "analysis/checks/claim_tests.hpp"
#include "analysis/statistics/statistics.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

constexpr Levels one_percent{0.01, 0.01};
constexpr std::size_t longest_point = 2;
constexpr std::size_t rival_learner = 3;

Results regret_pool(const std::string& oracle, std::size_t trials, int horizon = 200) {
  return run(fmt::format(R"(
    trials = {}
    record = 10
    metrics = ["regret"]
    oracle = {{ type = "linear", {} }}
    learner = [{{ type = "greedy" }}, {{ type = "epsilon-greedy" }},
               {{ type = "linear-thompson", radius = 0.2 }}, {{ type = "oful" }},
               {{ type = "oful", name = "bold", radius = 0.3 }}]
    sweep.horizon = [{}, {}, {}])",
                         trials, oracle, horizon / 4, horizon / 2, horizon));
}

using Sample = std::vector<std::size_t>;
using SampleJudge = std::function<Candidate(const Sample&)>;

Grid sampled(const Grid& grid, const Sample& sample) {
  Grid picked(grid.size(), std::vector<double>(sample.size()));
  for (std::size_t i = 0; i < grid.size(); ++i)
    std::ranges::transform(sample, picked[i].begin(), [&](std::size_t at) { return grid[i][at]; });
  return picked;
}

SampleJudge judge_of_claim(const Results& pool, const Claim& claim) {
  const Sides whole(pool, claim, longest_point, {});
  return [=, sides = whole](const Sample& sample) mutable {
    for (Grid Sides::* const grid :
         {&Sides::reached, &Sides::observed, &Sides::bound, &Sides::lenient, &Sides::strictest,
          &Sides::best, &Sides::worst, &Sides::own, &Sides::rival, &Sides::most_loss})
      sides.*grid = sampled(whole.*grid, sample);
    if (claim.kind == Claim::Kind::always) return judge_always(sides, one_percent);
    return claim.kind == Claim::Kind::mean ? judge_mean(claim, sides, one_percent)
                                           : judge_chance(claim, sides, one_percent);
  };
}

/// Each place is a number of rounds.
SampleJudge judge_of_slope(const std::vector<double>& places, const Grid& rows) {
  // The normal equations, apart from the code under test.
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double x = std::log(places[i]);
    const double y = std::log(estimate_mean(rows[i]).mean);
    sums = {sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + x * y};
  }
  const auto count = static_cast<double>(rows.size());
  const double truth =
      (count * sums[3] - sums[0] * sums[1]) / (count * sums[2] - sums[0] * sums[0]);
  return [=](const Sample& sample) {
    const Grid picked = sampled(rows, sample);
    std::vector<AxisSample> samples;
    samples.reserve(places.size());
    for (std::size_t i = 0; i < places.size(); ++i)
      samples.push_back({places[i], picked[i], {picked[i], places[i], 2 * places[i]}});
    return judge_exponent(samples, truth, 1, one_percent);
  };
}

/// Each kind of upper limit on one learner's regret. A lower limit swaps the two errors.
std::map<std::string, SampleJudge> tight_claims(const Results& pool, std::size_t learner) {
  std::vector<double> regrets = finals(pool, "regret", learner, longest_point);
  const double mean = estimate_mean(regrets).mean;
  const auto claim = [&](Claim::Kind kind, double bound, bool normal = false) {
    return Claim{.kind = kind,
                 .observed = "regret",
                 .bound = fmt::to_string(bound),
                 .least = "0",
                 .most = "2 * step",
                 .assume_normal = normal,
                 .learner = learner};
  };
  std::ranges::sort(regrets);
  const double quantile = regrets[regrets.size() * 4 / 5];
  Claim chance = claim(Claim::Kind::chance, quantile);
  chance.allowed_share =
      static_cast<double>(std::ranges::count_if(regrets, [&](double x) { return x > quantile; })) /
      static_cast<double>(regrets.size());
  const auto steps = pool.steps_at(longest_point);
  Grid by_step(steps.size());
  for (Cell cell{longest_point, learner, 0}; cell.trial < pool.trials; ++cell.trial) {
    const std::vector<double> row = curve(pool, "regret", cell);
    for (std::size_t i = 0; i < row.size(); ++i) by_step[i].push_back(row[i]);
  }
  Grid by_horizon;
  std::vector<double> horizons;
  for (std::size_t point = 0; point < pool.points; ++point) {
    by_horizon.push_back(finals(pool, "regret", learner, point));
    horizons.push_back(static_cast<double>(pool.steps_at(point).back()));
  }
  std::map<std::string, SampleJudge> judges{
      {"mean, finite-sample", judge_of_claim(pool, claim(Claim::Kind::mean, mean))},
      {"mean, normal", judge_of_claim(pool, claim(Claim::Kind::mean, mean, true))},
      {"probability", judge_of_claim(pool, chance)},
      {"always", judge_of_claim(pool, claim(Claim::Kind::always, regrets.back()))},
      {"exponent in step", judge_of_slope({steps.begin(), steps.end()}, by_step)},
      {"exponent in horizon", judge_of_slope(horizons, by_horizon)}};
  if (learner == rival_learner) return judges;
  const double lead =
      estimate_mean(finals(pool, "regret", rival_learner, longest_point)).mean - mean;
  for (const bool normal : {true, false}) {
    Claim beats = claim(Claim::Kind::mean, lead, normal);
    std::tie(beats.at_most, beats.rival) = std::pair(false, rival_learner);
    judges[normal ? "beats" : "beats, finite-sample"] = judge_of_claim(pool, beats);
  }
  return judges;
}

struct WrongVerdicts {
  std::size_t violated = 0;
  std::size_t holds = 0;

  void keep_worse(const WrongVerdicts& other) {
    violated = std::max(violated, other.violated);
    holds = std::max(holds, other.holds);
  }
};

/// For each kind of claim, the most wrong verdicts on any one learner.
std::map<std::string, WrongVerdicts> worst_errors(const Results& pool, std::size_t trials,
                                                  std::size_t samples) {
  std::map<std::string, WrongVerdicts> worst;
  for (std::size_t learner = 0; learner < pool.learners.size(); ++learner) {
    for (const auto& [kind, judge_sample] : tight_claims(pool, learner)) {
      Random random(1, trials, "samples");
      WrongVerdicts wrong;
      Sample sample(trials);
      for (std::size_t round = 0; round < samples; ++round) {
        for (std::size_t& trial : sample) trial = random.below(pool.trials);
        const Verdict verdict = judge_sample(sample).finding.verdict;
        wrong.violated += verdict == Verdict::violated ? 1 : 0;
        // An `always` claim speaks only of the trials that were played.
        wrong.holds += verdict == Verdict::holds && kind != "always" ? 1 : 0;
      }
      worst[kind].keep_worse(wrong);
    }
  }
  return worst;
}

TEST(ErrorRates, AreNoHigherThanPromisedOnSkewedRegret) {
  constexpr std::size_t samples = 300;
  // Here most of a greedy learner's mean comes from a few trials that settle on the wrong arm.
  const Results pool = regret_pool("dimension = 2, arms = 2, noise = 0.5", 500);
  for (const std::size_t trials : {12, 40}) {
    for (const auto& [kind, wrong] : worst_errors(pool, trials, samples)) {
      EXPECT_LE(binomial_floor(std::max(wrong.violated, wrong.holds), samples, 0.001), 0.01)
          << kind << " on " << trials << " trials";
    }
  }
}

TEST(ErrorRates, AnIntervalAgreesWithItsVerdict) {
  const Results pool = regret_pool("dimension = 5, arms = 20", 40);
  std::set<Verdict> seen;
  for (const bool normal : {false, true}) {
    for (int power = 0; power < 67; ++power) {
      const double bound = 0.5 * std::pow(1.1, power);
      const Claim claim{.kind = Claim::Kind::mean,
                        .observed = "regret",
                        .bound = fmt::to_string(bound),
                        .least = "0",
                        .most = "400",
                        .assume_normal = normal};
      const Finding found = judge(pool, std::vector(pool.points, claim), 0.01);
      seen.insert(found.verdict);
      EXPECT_EQ(found.verdict == Verdict::holds, found.high <= bound) << bound;
      EXPECT_EQ(found.verdict == Verdict::violated, found.low >= bound) << bound;
    }
  }
  EXPECT_EQ(seen.size(), 3);
}

/// The true slope is 0.958, and Student's interval called this violated on 5% of the seeds.
TEST(ErrorRates, ATrueExponentIsRarelyViolatedAndAFalseOneUsually) {
  Scenario scenario = scenario_from(R"(
    trials = 32
    horizon = 200
    record = 10
    oracle = { type = "linear", dimension = 5, arms = 20, noise = 0.1 }
    learner = [{ type = "greedy" }]
    check = [{ metric = "regret", exponent_at_most = 0.96, control = false },
             { metric = "regret", exponent_at_most = 0.5, control = false }]
    checking.false_alarm = 0.02)");
  std::array<std::size_t, 2> violations{};
  constexpr std::size_t seeds = 200;
  for (scenario.seed = 1; scenario.seed <= seeds; ++scenario.seed) {
    const CheckReport report = checked(scenario);
    for (std::size_t i = 0; i < violations.size(); ++i)
      violations.at(i) += report.checks[i].finding.verdict == Verdict::violated ? 1 : 0;
  }
  EXPECT_LE(binomial_floor(violations[0], seeds, 0.01), 0.01);
  EXPECT_GT(violations[1], seeds / 2);
}

TEST(ErrorRates, RareLossesPutOnlyALowMeanInDoubtAndLeaveClearCasesSettled) {
  const CheckReport report = checked(R"(
    trials = 20
    horizon = 300
    oracle = { type = "linear", dimension = 5, arms = 20 }
    learner = [{ type = "oful" }, { type = "oful", name = "bold", radius = 0.3 }, { type = "random" }]
    check = [{ learner = "oful", metric = "regret", beats = "random" },
             { learner = "bold", metric = "regret", beats = "random" },
             { learner = "random", metric = "regret", beats = "bold" },
             { learner = "random", metric = "regret", exponent_at_most = 0.5 },
             { learner = "bold", metric = "regret", mean_at_least = 1, method = "normal" },
             { learner = "bold", metric = "regret", mean_at_least = 500, method = "normal" },
             { learner = "bold", metric = "regret / step", mean_at_most = 1.9 },
             { learner = "bold", metric = "regret", exponent_at_most = 1.5 }])");
  const auto finding = [&](std::size_t check) { return report.checks.at(check).finding; };
  for (const std::size_t check : {0, 1}) EXPECT_EQ(finding(check).verdict, Verdict::holds) << check;
  for (const std::size_t check : {2, 3, 5})
    EXPECT_EQ(finding(check).verdict, Verdict::violated) << check;
  for (const std::size_t check : {1, 2, 5, 6, 7})
    EXPECT_THAT(finding(check).method, HasSubstr("rare large losses")) << check;
  EXPECT_THAT(finding(4).method, ::testing::Not(HasSubstr("rare")));
}

/// Prints the tables of docs/checks.md.
TEST(ErrorRates, DISABLED_Table) {
  constexpr std::size_t samples = 2000;
  constexpr std::array<std::size_t, 6> sizes{8, 12, 20, 32, 64, 200};
  using Bandits = std::vector<std::pair<const char*, int>>;
  for (const Bandits& bandits : {Bandits{{"dimension = 5, arms = 20", 200},
                                         {"dimension = 2, arms = 5", 200},
                                         {"dimension = 2, arms = 2, noise = 0.5", 200}},
                                 Bandits{{"dimension = 3, arms = 10, noise = 0.3", 200},
                                         {"dimension = 4, arms = 2, noise = 1", 400},
                                         {"dimension = 3, arms = 4, noise = 0.2", 1000}}}) {
    std::map<std::string, std::map<std::size_t, WrongVerdicts>> rows;
    for (const auto& [oracle, horizon] : bandits) {
      const Results pool = regret_pool(oracle, 2000, horizon);
      for (const std::size_t trials : sizes) {
        for (const auto& [kind, wrong] : worst_errors(pool, trials, samples))
          rows[kind][trials].keep_worse(wrong);
      }
    }
    for (const auto& [kind, row] : rows) {
      fmt::print("| {} |", kind);
      for (const auto& [trials, wrong] : row) {
        fmt::print(" {:.1f}, {:.1f} |", 100.0 * static_cast<double>(wrong.violated) / samples,
                   100.0 * static_cast<double>(wrong.holds) / samples);
      }
      fmt::print("\n");
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace askbench::test
