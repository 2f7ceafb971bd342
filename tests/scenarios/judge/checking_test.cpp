#include "scenarios/judge/checking.hpp"

#include <fmt/format.h>

#include "analysis/statistics/comparison.hpp"
#include "analysis/statistics/statistics.hpp"
#include "sim/settings/value_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// A wrong pull costs 1. So `coin`'s regret is binomial, `bad`'s is the step and `good`'s is 0.
std::string arms(const std::string& head, const std::string& checks = "") {
  return fmt::format(R"({}
    oracle = {{ type = "linear", features = [[0], [1]], theta = [1] }}
    learner = [{{ type = "random", name = "coin" }}, {{ type = "fixed", name = "bad" }}, {{ type = "fixed", name = "good", item = 1 }}]
    check = [{}])",
                     head, checks);
}

CheckResult judged(const std::string& keys,
                   const std::string& head = "trials = 100\nhorizon = 40") {
  return checked(arms(head, fmt::format("{{ {} }}", keys))).checks.at(0);
}

std::string_view verdict(const std::string& learner, const std::string& keys) {
  return name_of(
      judged(fmt::format("learner = '{}', metric = 'regret', {}", learner, keys)).finding.verdict);
}

TEST(Claims, OnAMean) {
  EXPECT_EQ(verdict("coin", "mean_at_most = '0.8 * step + 1'"), "holds");
  EXPECT_EQ(verdict("coin", "mean_at_most = 'sqrt(step)'"), "violated");
  EXPECT_EQ(verdict("coin", "mean_at_most = 'step / 2'"), "inconclusive");
  EXPECT_EQ(verdict("coin", "mean_at_most = 'step'"), "vacuous");
  EXPECT_EQ(verdict("coin", "mean_at_least = 'horizon / 4'"), "holds");
  EXPECT_EQ(verdict("coin", "mean_at_least = 'horizon / 4', steps = 'all'"), "violated");
  EXPECT_EQ(verdict("coin", "mean_at_least = 30"), "violated");
  EXPECT_EQ(verdict("coin", "mean_at_most = 'found + 5'"), "holds");
  EXPECT_EQ(verdict("bad", "mean_at_most = 39, method = 'normal'"), "inconclusive");
}

TEST(Claims, ThatHoldAlwaysOrWithAProbability) {
  EXPECT_EQ(verdict("good", "at_most = 0"), "holds");
  EXPECT_EQ(verdict("bad", "at_least = '0.1 * step * 10'"), "holds");
  EXPECT_EQ(verdict("coin", "at_most = 22"), "violated");
  // More than 24 wrong of 40 has chance 0.077, and a wrong first pull has 0.5.
  EXPECT_EQ(verdict("coin", "at_most = '0.6 * step', probability = 0.7, steps = 'final'"), "holds");
  EXPECT_EQ(verdict("coin", "at_most = '0.6 * step', probability = 0.7"), "violated");
}

TEST(Claims, OnExponentsAndRivals) {
  EXPECT_EQ(verdict("coin", "exponent_at_most = 1.2"), "holds");
  EXPECT_EQ(verdict("coin", "exponent_at_most = 0.8"), "violated");
  EXPECT_EQ(verdict("good", "exponent_at_most = 1"), "not-applicable");
  const Finding swept =
      judged("learner = 'coin', metric = 'regret^2', exponent_at_least = 1.5, in = 'horizon'",
             "trials = 99\nsweep = { horizon = [100, 200, 400], 'oracle.noise' = [0, 1] }")
          .finding;
  EXPECT_EQ(swept.verdict, Verdict::holds);
  EXPECT_THAT(std::log(401.0 * 400 / 101 / 100) / std::log(4),
              AllOf(::testing::Gt(swept.low), ::testing::Lt(swept.high)));
  EXPECT_EQ(verdict("good", "beats = 'coin', margin = 15"), "holds");
  EXPECT_EQ(verdict("good", "beats = 'coin', margin = 25"), "violated");
  EXPECT_EQ(verdict("bad", "beats = 'coin'"), "violated");
  EXPECT_EQ(
      judged("learner = 'good', metric = 'found', beats = 'coin', margin = 15").finding.verdict,
      Verdict::holds);
}

TEST(Claims, AViolationNamesATrialThatShowsIt) {
  const std::string head = "trials = 30\nsweep.horizon = [9, 40]";
  const CheckResult result = judged("learner = 'coin', metric = 'regret', at_most = 22", head);
  const std::size_t witness = result.finding.witness.value_or(0);
  EXPECT_EQ(result.replay,
            fmt::format("askbench trace test.toml --learner coin --trial {} --point 1", witness));
  const std::vector<double> regrets = finals(run(arms(head)), "regret", 0, 1);
  EXPECT_EQ(regrets[witness], std::ranges::max(regrets));
  EXPECT_EQ(result.finding.observed, regrets[witness]);
}

TEST(Claims, SayHowManyMoreTrialsAndTakeThem) {
  const std::string keys = "learner = 'good', metric = 'regret', at_most = 1, probability = 0.99";
  // 0.99^n falls below 1% at n = 459.
  EXPECT_NEAR(judged(keys).finding.more_trials, 359, 0.08 * 459);
  const CheckReport report =
      checked(arms("trials = 100\nhorizon = 9\nchecking.max_trials = 9999", "{ " + keys + " }"));
  EXPECT_EQ(report.trials, 800);
  EXPECT_TRUE(report.passed());
}

TEST(Claims, TellWhenTheControlPassesToo) {
  EXPECT_EQ(judged("learner = 'good', metric = 'regret', mean_at_most = 35").control_passes, true);
  EXPECT_EQ(judged("learner = 'good', metric = 'regret', mean_at_most = 9").control_passes, false);
  EXPECT_EQ(
      judged("learner = 'good', metric = 'regret', at_most = 35, control = 'bad'").control_passes,
      false);
  EXPECT_THAT(report_table(checked("trials = 100\nhorizon = 1000\nlearner = [{ type = 'oful' "
                                   "}]\ncheck = [{ bound = 'oful-regret' }]\n"
                                   "oracle = { type = 'linear', dimension = 10, arms = 100 }")),
              HasSubstr("the control, random, passes too"));
}

TEST(Claims, NeverHoldOnValuesThatAreMissing) {
  const std::string toml =
      "trials = 9\nlearner = [{ type = 'source-only' }]\noracle.type = 'checkerboard'\n"
      "check = [{ metric = 'max(0, inside_share)', at_most = 0.5 }]";
  EXPECT_THAT(checked(toml).checks[0].finding.reason, HasSubstr("9 have no value"));
}

TEST(Claims, ThatMakeNoSenseAreRefusedBeforeAnyTrial) {
  for (const auto& [keys, message] : std::map<std::string, std::string>{
           {"metric = 'regret', mean_at_most = 1", "the name of a learner"},
           {"learner = 'bad', metric = 'regert', at_most = 1", "did you mean \"regret\""},
           {"learner = 'bad', metric = 'regret', at_most = 'oracle.nois'",
            "did you mean \"oracle.noise\""},
           {"learner = 'bad', metric = 'regret', at_most = 1, at_least = 0", "exactly one of"},
           {"learner = 'bad', metric = 'regret', mean_at_most = 1, probability = 0.9",
            "does not go with"},
           {"learner = 'bad', metric = 'regret', exponent_at_most = 1, in = 'oracle.noise'",
            "a swept key"},
           {"learner = 'bad', metric = '2 * found', beats = 'coin'", "it needs better ="},
           {"learner = 'bad', metric = 'found', beats = 'coin', better = 'lower'",
            "declares that higher is better"},
           {"learner = 'bad', metric = 'found', at_most = 1, better = 'lower'", "does not go with"},
           {"learner = 'bad', metric = 'regret', at_most = 1, from = 1, steps = 'final'",
            "from: it can have no effect"},
           {"learner = 'bad', metric = 'regret', at_most = 1, from = 2", "no trial can reach"},
           {"learner = 'bad', metric = '2 * regret', mean_at_most = 1, method = 'finite-sample'",
            "needs a `range`"},
           {"learner = 'bad', metric = 'regret', beats = 'coin', control = 'good'", "no control"},
           {"learner = 'bad', metric = 'regret', at_most = 1, control = 'bad'", "own learner"},
           {"learner = 'bad', bound = 'anda-cover'", "of the adaptation family"}}) {
    EXPECT_THAT(refusal(arms("horizon = 1", "{ " + keys + " }")), HasSubstr(message));
  }
}

TEST(Claims, RefuseKeysOfCheckingThatCanHaveNoEffect) {
  const std::string exact = "{ learner = 'bad', metric = 'regret', at_most = 1 }";
  const std::string mean = "{ learner = 'bad', metric = 'regret', mean_at_most = 1 }";
  for (const char* key : {"max_trials = 50", "false_alarm = 0.1"}) {
    const std::string head = fmt::format("horizon = 5\nchecking.{}", key);
    EXPECT_THAT(refusal(arms(head, exact)), HasSubstr("no effect"));
    EXPECT_EQ(refusal(arms(head, mean)), "accepted");
  }
  EXPECT_THAT(refusal(arms("horizon = 5\ntrials = 50\nchecking.max_trials = 50", mean)),
              HasSubstr("no effect"));
}

TEST(Claims, TakeTheDirectionOfAFormulaFromTheCheck) {
  const auto with = [](const std::string& better) {
    return judged("learner = 'good', metric = '2 * found', beats = 'coin', better = " + better)
        .finding.verdict;
  };
  EXPECT_EQ(with("'higher'"), Verdict::holds);
  EXPECT_EQ(with("'lower'"), Verdict::violated);
}

TEST(Theorems, NameThePreconditionThatFails) {
  const auto reason = [](const std::string& oracle, const std::string& learner, const char* bound,
                         const std::string& head = "") {
    const Finding finding =
        checked(
            fmt::format("{}\noracle = {{ {} }}\nlearner = [{{ {} }}]\ncheck = [{{ bound = '{}' }}]",
                        head, oracle, learner, bound))
            .checks[0]
            .finding;
    return finding.verdict == Verdict::not_applicable ? finding.reason : "applicable";
  };
  const std::string linear = "type = 'linear', dimension = 2, arms = 3";
  EXPECT_THAT(reason(linear, "type = 'oful', radius = 0.1", "oful-regret", "horizon = 9"),
              HasSubstr("theory"));
  EXPECT_THAT(reason(linear, "type = 'random'", "oful-confidence", "horizon = 9"),
              HasSubstr("a probe"));
  EXPECT_THAT(reason(linear + ", theta_length = 2", "type = 'oful'", "oful-regret", "horizon = 9"),
              HasSubstr("[-1, 1]"));
  EXPECT_THAT(reason(linear, "type = 'oful'", "oful-regret", "horizon = 9\nlabelers.batch = 2"),
              HasSubstr("each answer before"));
  EXPECT_THAT(reason(linear, "type = 'oful'", "oful-confidence", "horizon = 9\nlabelers.noise = 1"),
              HasSubstr("no noise"));
  EXPECT_THAT(reason(linear, "type = 'oful'", "oful-regret",
                     "horizon = 9\nchange = [{ after = 3, turn = 9 }]"),
              HasSubstr("does not change"));
  EXPECT_THAT(reason("type = 'checkerboard'", "type = 'anda-safe'", "anda-error"),
              HasSubstr("k of at least 10"));
  EXPECT_THAT(reason("type = 'checkerboard'", "type = 'anda-safe', k = 10", "anda-error"),
              HasSubstr("Lipschitz"));
  EXPECT_THAT(reason("type = 'checkerboard'", "type = 'anda-safe'", "anda-cover", "horizon = 99"),
              HasSubstr("cut the cover short"));
  EXPECT_EQ(reason("type = 'checkerboard'", "type = 'anda-safe'", "anda-cover", "horizon = 999"),
            "applicable");
  const std::string plane = "type = 'smooth-shift', target_size = 1000, test_size = 1";
  EXPECT_THAT(reason(plane, "type = 'anda-safe'", "anda-queries"), HasSubstr("k of at least 249"));
  EXPECT_THAT(reason(plane, "type = 'anda-safe', k = 249, k_prime = 747", "anda-queries"),
              HasSubstr("at least 14497"));
  EXPECT_THAT(reason("type = 'ad-placement', items = 3, costs = [1, 2, 3]", "type = 'random'",
                     "cover-reduction", "horizon = 9"),
              HasSubstr("unit costs"));
  EXPECT_THAT(reason("type = 'ad-placement', draw = 'adaptive'", "type = 'adaptive-residual'",
                     "cover-regret", "horizon = 9"),
              HasSubstr("oblivious"));
}

TEST(Theorems, TakeAlphaAndTheOptimumFromTheRounds) {
  const Results results =
      run("horizon = 15\noracle = { type = 'ad-placement', items = 5, clicks = 625, draw = "
          "'rotating' }\n"
          "learner = [{ type = 'fixed', monitors = ['cover-optimum', 'position-regret'] }]");
  EXPECT_NEAR(finals(results, "alpha")[0], 4 * (std::log(625) + 2), 1e-12);
  EXPECT_THAT(finals(results, "optimum_low"), ElementsAre(12 * 2 + 3 + 4 + 5));
  // Only the first position has regret: item 1 would have gained 624/625 twelve times, and not
  // 1/625.
  EXPECT_NEAR(finals(results, "summed_position_regret")[0], 12 * 623.0 / 625, 1e-12);
}

/// Each claim is exactly true, so every `violated` is a false alarm.
TEST(FalseAlarms, AreNoCommonerThanPromised) {
  const std::string claims = R"(
    { learner = "coin", metric = "regret", mean_at_most = "step / 2" },
    { learner = "coin", metric = "regret", mean_at_most = "step / 2", method = "normal" },
    { learner = "coin", metric = "regret", at_most = "horizon / 2", probability = 0.5 },
    { learner = "coin", metric = "regret", exponent_at_most = 1 },
    { learner = "good", metric = "regret", beats = "coin", margin = "step / 2" })";
  for (const char* head : {"trials = 64", "trials = 16\nchecking.max_trials = 128"}) {
    Scenario scenario = scenario_from(
        arms(fmt::format("{}\nrecord = 3\nmetrics = ['regret']\nsweep.horizon = [9, 15]", head),
             claims));
    std::size_t alarms = 0;
    for (scenario.seed = 0; scenario.seed < 1000; ++scenario.seed) {
      const CheckReport report = checked(scenario);
      alarms += std::ranges::any_of(report.checks,
                                    [](const CheckResult& check) {
                                      return check.finding.verdict == Verdict::violated;
                                    })
                    ? 1
                    : 0;
    }
    RecordProperty(scenario.whole["trials"].count() == 64 ? "fixed" : "sequential",
                   static_cast<int>(alarms));
    EXPECT_LE(binomial_floor(alarms, 1000, 0.01), 0.01) << alarms;
  }
}

TEST(CheckReports, KeepNamesAsText) {
  const CheckReport report = checked(arms(
      "horizon = 1", R"({ name = "<b>&\"", learner = "bad", metric = "regret", at_most = 0.5 })"));
  EXPECT_THAT(report_junit(report),
              AllOf(HasSubstr("name=\"&#60;b&#62;&#38;&#34;\""), HasSubstr("failures=\"1\"")));
  EXPECT_THAT(report_json(report), HasSubstr("\"verdict\": \"violated\""));
}

TEST(Compare, RanksPairsAndCountsThoseThatNeverArrive) {
  const Comparison comparison =
      compare_learners(run(arms("trials = 20\nhorizon = 8\nsweep.learner.bad.item = [0, 1]")),
                       {.metric = "found", .reach = 8});
  const auto column = [&](std::size_t section, const char* key) {
    Value::List cells;
    for (const Value& record : comparison.sections.at(section).records)
      cells.push_back(record[key]);
    return to_json(cells);
  };
  EXPECT_EQ(
      column(0, "finding"),
      R"(["coin is better","good is better","no clear difference","bad is better","good is better","no clear difference"])");
  EXPECT_EQ(column(1, "mean_rank"), "[2.5,2.25,1.25]");
  EXPECT_EQ(column(2, "never"), "[20,20,0,20,0,0]");
  EXPECT_THAT(comparison_table(comparison),
              AllOf(HasSubstr("identical replicates"),
                    HasSubstr("bad is best at learner.bad.item=1, but that is picked")));
}

TEST(Compare, GroupsCycledTrialsByTask) {
  const Scratch scratch;
  const Results results = run(fmt::format(
      "trials = 12\nhorizon = 2\nlearner = [{{ type = 'nearest' }}, {{ type = 'random' }}]\n"
      "oracle = {{ type = 'dataset-search', cycle = 'all', data = {{ path = '{0}', labels = '{0}' "
      "}} }}",
      scratch.write("x.idx", idx({7}, {1, 1, 2, 2, 3, 3, 3}))));
  EXPECT_EQ(compare_learners(results, {}).sections[0].records[0]["tasks"].count(), 3);
}

TEST(Compare, WithABaselineAlarmsOnlyAtARegression) {
  const auto with = [](double epsilon) {
    return run(fmt::format(
        "trials = 30\nhorizon = 99\noracle = {{ type = 'linear', dimension = 2, arms = 9 }}\n"
        "learner = [{{ type = 'epsilon-greedy', epsilon = {} }}]",
        epsilon));
  };
  EXPECT_TRUE(compare_with_baseline(with(0.5), with(0.1), {}).alarming);
  EXPECT_FALSE(compare_with_baseline(with(0.1), with(0.5), {}).alarming);
  EXPECT_FALSE(compare_with_baseline(with(0.1), with(0.1), {}).alarming);
  EXPECT_GT(
      compare_with_baseline(with(0.12), with(0.1), {}).sections[0].records[0]["could_miss"].real(),
      0);
  EXPECT_THAT(refusal([&] { compare_with_baseline(with(0.1), run(arms("horizon = 99")), {}); }),
              HasSubstr("share no learner"));
}

}  // namespace
}  // namespace askbench::test
