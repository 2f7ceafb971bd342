#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "analysis/statistics/statistics.hpp"
#include "sim/protocols/adaptation.hpp"
#include "tests/support/tables.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

std::vector<double> each_point(
    const Matrix& points,
    const std::function<double(const std::vector<double>&, std::size_t)>& value) {
  std::vector<double> values(points.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = value(points.row(row), row);
  return values;
}

TEST(SyntheticShifts, TheBayesPredictorErrsAsDeclared) {
  using std::numbers::pi;
  Workbench bench;
  const auto check = [&](const char* type, const std::string& keys, const auto& score) {
    const auto oracle = bench.oracle<Adaptation>(type, "test_size = 200000\n" + keys);
    const Adaptation::Sample& test = oracle->truth().test;
    const auto wrong = each_point(*test.points, [&](const auto& x, std::size_t row) {
      return (score(x) > 0) != ((*test.labels)[row] == 1) ? 1 : 0;
    });
    EXPECT_TRUE(averages(wrong, oracle->truth().bayes.value_or(-1))) << keys;
  };
  check("checkerboard", "",
        [](const auto& x) { return -std::sin(2 * pi * x[0]) * std::sin(2 * pi * x[1]); });
  check("smooth-shift", "dimension = 3\nfrequency = 2\noverlap = 0.3",
        [](const auto& x) { return std::sin(4 * pi * (x[0] + x[1])); });
  check("smooth-shift", "dimension = 1\noverlap = 0.1\noutside = 0.2",
        [](const auto& x) { return std::sin(2 * pi * x[0]); });
  double swing = 0;  // The mean of |sin|^(1/6) along one side of the target, by the midpoint rule.
  for (int i = 0; i < 700'000; ++i)
    swing += std::pow(std::abs(std::sin(2 * pi * (i + 0.5) / 400'000)), 1.0 / 6) / 700'000;
  EXPECT_NEAR(bench.oracle<Adaptation>("checkerboard", "")->truth().bayes.value_or(0),
              (1 - swing * swing) / 2, 1e-6);
}

TEST(SyntheticShifts, TheDialsSetTheMasses) {
  Workbench bench;
  const auto oracle = bench.oracle<Adaptation>(
      "smooth-shift",
      "source_size = 50000\ntarget_size = 50000\noverlap = 0.3\noutside = 0.6\nratio = 2");
  const auto shared = [](const auto& x, std::size_t) { return 0 <= x[0] && x[0] < 0.3 ? 1 : 0; };
  EXPECT_TRUE(averages(each_point(*oracle->setup().target, shared), 0.4));
  EXPECT_TRUE(averages(each_point(*oracle->setup().source.points, shared), 0.8));
  for (Item x = 0; x < 100; ++x)
    EXPECT_EQ(oracle->truth().inside(x), shared(oracle->setup().target->row(x), 0) == 1);
  EXPECT_THAT(refusal([&] { bench.oracle<Adaptation>("smooth-shift", "ratio = 2.1"); }),
              HasSubstr("at most 2"));
}

TEST(Streams, ShiftAbruptlyGraduallyOrAgainAndAgain) {
  const auto pattern = [](const std::string& stream) {
    Workbench bench;
    const auto oracle = bench.oracle<Adaptation>(
        "smooth-shift",
        "source_size = 5\ntarget_size = 12\noverlap = 0\noutside = 1\nstream = " + stream);
    EXPECT_EQ(oracle->setup().source.points->rows(), 5);
    std::string letters;
    for (const auto& row : rows_of(*oracle->setup().target)) letters += row[0] < 0 ? 's' : 'T';
    return letters;
  };
  EXPECT_EQ(pattern("true"), "TTTTTTTTTTTT");
  EXPECT_EQ(pattern("{ after = 4, length = 7 }"), "ssssTTT");
  EXPECT_EQ(pattern("{ after = 2, every = 3 }"), "ssTTTsssTTTs");
  EXPECT_EQ(pattern("{ over = 8 }"), "sssTsTTTTTTT");
}

TEST(Streams, RunToTheirEndWhenTheLabelsRunOut) {
  const Results results = run(R"(
    trials = 30
    record = 2
    budget.queries = 0
    oracle = { type = "checkerboard", target_size = 400, test_size = 400, stream.after = 200 }
    learner = [{ type = "anda-sequential" }])");
  EXPECT_THAT(results.statuses, Each(Status::horizon));
  EXPECT_TRUE(averages(finals(results, "recent_error"), 0.414));
  EXPECT_LT(estimate_mean(finals(results, "running_error")).mean, 0.3);
}

TEST(ConceptShift, RelabelsThatShareOfTheTargetAndNothingElse) {
  Workbench bench;
  const auto before = bench.oracle<Adaptation>("checkerboard", "");
  const auto after = bench.oracle<Adaptation>("checkerboard", "concept_shift = 0.25");
  EXPECT_EQ(rows_of(*after->setup().target), rows_of(*before->setup().target));
  EXPECT_EQ(*after->setup().source.labels, *before->setup().source.labels);
  int changed = 0;
  for (Item x = 0; x < 1200; ++x)
    changed += after->answer(x).label != before->answer(x).label ? 1 : 0;
  EXPECT_EQ(changed, 300);
  EXPECT_NE(*after->truth().test.labels, *before->truth().test.labels);
}

class BiasedShift : public Tables {
 protected:
  BiasedShift() {
    std::string text = "x,z,y\n";
    for (int row = 0; row < 400; ++row)
      text += fmt::format("{},{},{}\n", row, row * 7 % 11, row / 100);
    write("t.csv", text);
  }

  /// By how much the target's mean of x exceeds the source's, in each of 40 trials.
  std::vector<double> gaps(const std::string& keys) {
    std::vector<double> gaps;
    for (std::uint64_t trial = 0; trial < 40; ++trial) {
      const auto oracle = bench_.oracle<Adaptation>(
          "biased-shift",
          "data = { path = 't.csv', label_column = 'y', as_features = 'x' }\n" + keys, trial,
          path(""));
      std::set<double> seen;
      const auto mean = [&](const Matrix& points) {
        return estimate_mean(
                   each_point(points,
                              [&](const auto& x, std::size_t) { return *seen.insert(x[0]).first; }))
            .mean;
      };
      gaps.push_back(mean(*oracle->setup().target) - mean(*oracle->setup().source.points));
      mean(*oracle->truth().test.points);
      EXPECT_EQ(seen.size(), 200);  // No row is used twice.
      EXPECT_EQ(oracle->origin(3), oracle->setup().target->row(3)[0]);
    }
    return gaps;
  }

 private:
  Workbench bench_;
};

TEST_F(BiasedShift, GoesFromNoShiftToTheTwoHalvesOfTheAxis) {
  EXPECT_TRUE(averages(gaps("strength = 0"), 0));
  for (const std::string along :
       {"along = 'component'", "along = 'class'", "along = 'feature'\nindex = 'x'"})
    EXPECT_NEAR(estimate_mean(gaps("strength = 1000\n" + along)).mean, 200, 5) << along;
  EXPECT_NEAR(estimate_mean(gaps("strength = 1")).mean, 100, 50);
}

TEST_F(BiasedShift, MetricsAreThoseOfAHandCount) {
  write("s.csv", "x,y\n0,1\n10,4\n");
  write("test.csv", "x,y\n1,1\n2,1\n3,4\n9,4\n8,4\n7,1\n6,4\n");
  const auto results = [&](const std::string& head, const std::string& keys) {
    return run(
        fmt::format("{0}\nlearner = [{{ type = 'source-only', k = 1 }}]\n[oracle]\ntype = "
                    "'dataset-shift'\n{1}\n"
                    "source = {{ path = '{2}s.csv', label_column = 'y' }}\ntarget = {{ path = "
                    "'{2}s.csv', label_column = 'y' }}\n"
                    "test = {{ path = '{2}test.csv', label_column = 'y' }}",
                    head, keys, path("")));
  };
  const Results classes = results("metrics = ['error', 'balanced_error', 'class_error_*']", "");
  EXPECT_THAT(finals(classes, "error"), ElementsAre(2.0 / 7));
  EXPECT_THAT(finals(classes, "class_error_0"), ElementsAre(1.0 / 3));
  EXPECT_THAT(finals(classes, "class_error_1"), ElementsAre(0.25));
  EXPECT_THAT(finals(classes, "balanced_error"), ElementsAre((1.0 / 3 + 0.25) / 2));
  EXPECT_THAT(finals(results("", "regression = true"), "squared_error"), ElementsAre(18.0 / 7));
}

}  // namespace
}  // namespace askbench::test
