#include "analysis/tables/summary.hpp"

#include <cmath>

#include "analysis/statistics/statistics.hpp"
#include "analysis/tables/export.hpp"
#include "analysis/tables/text_table.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(Statistics, TheIntervalIsStudents) {
  // The tables give 2.776445 for four degrees of freedom. The offset must not matter.
  const Estimate estimate = estimate_mean(std::vector{1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 4, 1e9 + 5});
  EXPECT_EQ(estimate.mean, 1e9 + 3);
  EXPECT_NEAR(estimate.deviation, std::sqrt(2.5), 1e-12);
  EXPECT_NEAR(estimate.margin, 2.776445 * std::sqrt(0.5), 1e-6);
}

TEST(Statistics, OneValueHasNoIntervalAndEqualValuesHaveNoWidth) {
  EXPECT_TRUE(std::isnan(estimate_mean(std::vector{3.0}).margin));
  EXPECT_TRUE(std::isnan(estimate_mean({}).mean));
  EXPECT_EQ(estimate_mean(std::vector(7, 0.1)).mean, 0.1);
  EXPECT_EQ(estimate_mean(std::vector(7, 0.1)).margin, 0);
}

Results with_a_failure() {
  Results results;
  results.points = results.checkpoints = 1;
  results.learners = {"=bold, \"q\""};
  results.trials = 3;
  results.steps = {10};
  static const std::array values{-1.0, std::nan(""), -3.0};
  results.metrics = {{{"regret", ""}, 1, {}, [](const Cell& cell) {
                        return std::span(values).subspan(cell.trial, 1);
                      }}};
  results.statuses = {Status::horizon, Status::failed, Status::done};
  results.failures[{0, 0, 1}] = "it broke";
  return results;
}

TEST(Summary, GivesNoMeanWhereTrialsFailed) {
  const Results results = with_a_failure();
  EXPECT_THAT(summary_table(results),
              HasSubstr("- (-2 ± 13 in the 2 of 3 that finished)  1 horizon, 1 done, 1 failed"));
  EXPECT_THAT(summary_json(results),
              AllOf(HasSubstr("\"mean\": null"), HasSubstr("\"mean_of_finished\": -2.0"),
                    HasSubstr("\"trials\": 2"), HasSubstr("\"failed\": 1")));
  EXPECT_THAT(describe_failures(results), HasSubstr("failed in trial 1: it broke"));
}

TEST(Summary, CsvKeepsNamesAsTextAndNumbersAsNumbers) {
  EXPECT_THAT(summary_csv(with_a_failure()),
              HasSubstr("point,learner,metric,step,mean,ci_low,ci_high,sd,trials,failed,missing,"
                        "quit,stalled,mean_of_finished,rounds\n"
                        "0,\"'=bold, \"\"q\"\"\",regret,10,,,,,2,1,0,0,0,-2,"));
}

Results slow_and_costly() {
  return run(
      "horizon = 4\nmetrics = ['regret', 'time', 'cost']\nlabelers = { latency = 2, price = 10 "
      "}\nsweep.horizon = [4, 1]\n"
      "oracle = { type = 'linear', features = [[1], [2]], theta = [0.5] }\nlearner = [{ type = "
      "'fixed', name = '@me' }]");
}

TEST(Reading, IsAfterTheLastStepWithinABudget) {
  const Results results = slow_and_costly();
  const auto regret = [&](const char* at) {
    return finals(read_at(results, Reading::parse(at)), "regret")[0];
  };
  EXPECT_EQ(regret("time=5"), 1);
  EXPECT_EQ(regret("cost=30"), 1.5);
  EXPECT_EQ(regret("step=1"), 0.5);
  EXPECT_EQ(regret("time=99"), 2);
  EXPECT_EQ(regret("time=1"), 0);
  for (const char* bad : {"time", "time=", "regret=1", "cost=-1"})
    EXPECT_THAT(refusal([&] { regret(bad); }), HasSubstr("--at"));
}

TEST(Export, HasARowForEachStepThatWasRecorded) {
  std::ostringstream out;
  export_csv(slow_and_costly(), std::vector<std::string>{"regret"}, false, out);
  EXPECT_EQ(out.str(),
            "point,horizon,learner,trial,status,step,regret\n0,4,'@me,0,horizon,1,0.5\n0,4,'@me,0,"
            "horizon,2,1\n"
            "0,4,'@me,0,horizon,3,1.5\n0,4,'@me,0,horizon,4,2\n1,1,'@me,0,horizon,1,0.5\n");
}

TEST(TextTable, LinesUpWhateverTheScript) {
  EXPECT_EQ(aligned({{"é", "1"}, {"探索", "±2"}}, 1), "é      1\n探索  ±2\n");
}

}  // namespace
}  // namespace askbench::test
