#include "sim/protocols/cover.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tests/support/tables.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

std::vector<double> cover_times(const std::string& toml) {
  std::vector<double> times;
  for (const Value& event : trace(scenario_from(toml))) {
    if (const Value* time = event.find("cover_time")) times.push_back(time->real());
  }
  return times;
}

class CoverOracles : public Tables {
 protected:
  /// Row i of four is covered by column i alone, so the ordering by id takes i + 1 for it.
  std::string diagonal(std::size_t horizon, const std::string& keys,
                       const std::string& file = "4 4\n1 1 1 1\n1 1\n1 2\n1 3\n1 4\n") const {
    write("scp.txt", file);
    return fmt::format(
        "ties = 'lowest'\nhorizon = {}\nlearner = [{{ type = 'fixed' }}]\n[oracle]\ntype = "
        "'set-cover'\npath = "
        "'{}'\n{}",
        horizon, path("scp.txt"), keys);
  }
};

TEST_F(CoverOracles, EachWayOfDrawing) {
  using ::testing::AnyOf;
  EXPECT_THAT(cover_times(diagonal(6, "draw = 'rotating'")), ElementsAre(1, 2, 3, 4, 1, 2));
  EXPECT_THAT(cover_times(diagonal(4, "draw = 'each-once'")),
              ::testing::UnorderedElementsAre(1, 2, 3, 4));
  EXPECT_THAT(cover_times(diagonal(5, "draw = 'switching'\nperiod = 2")),
              ElementsAre(AnyOf(1, 2), AnyOf(1, 2), AnyOf(3, 4), AnyOf(3, 4), AnyOf(1, 2)));
  EXPECT_THAT(cover_times(diagonal(4, "draw = 'adaptive'")), ElementsAre(::testing::_, 4, 4, 4));
  EXPECT_THAT(refusal("horizon = 1\noracle = { type = 'search-ranking', draw = 'adaptive' "
                      "}\nlearner = [{ type = 'offline-cumulative' }]"),
              HasSubstr("needs rounds that do not depend on the learner's moves"));
}

TEST_F(CoverOracles, CostsTruncationAndSeveralObjectives) {
  EXPECT_THAT(cover_times(diagonal(
                  2, "draw = 'rotating'\nper_round = 2\ncosts = [1, 2, 4, 8]\ntruncate = 10")),
              ElementsAre(2, 8.5));
}

TEST_F(CoverOracles, RecordTheDistributionAndWhatCannotBeCovered) {
  const Results results =
      run(diagonal(204, "draw = 'rotating'", "4 5\n1 1 1 1 1\n1 1\n1 2\n1 3\n0\n"));
  for (const auto& [metric, value] : {std::pair{"cover_time", 2.75},
                                      {"recent_cover_time", 2.75},
                                      {"loss", 51 * 11},
                                      {"uncovered", 51},
                                      {"cover_time_p50", 2},
                                      {"cover_time_p90", 5},
                                      {"cover_time_max", 5}}) {
    EXPECT_THAT(finals(results, metric), ElementsAre(value)) << metric;
  }
}

TEST_F(CoverOracles, AllTheSitesCoverAQueryHoweverFaintTheirService) {
  const Results results = run(R"(
    horizon = 200
    oracle = { type = "facility-location", reach = 0.002 }
    learner = [{ type = "fixed" }])");
  EXPECT_THAT(finals(results, "uncovered"), ElementsAre(0));
}

TEST_F(CoverOracles, PartialInformationWithholdsTheObjective) {
  Workbench bench;
  const auto oracle = bench.oracle<Cover>(
      "ad-placement", "items = 4\nclicks = 16\ndraw = 'rotating'\ninformation = 'partial'");
  const Cover::Feedback feedback = oracle->answer({2, 1, 0, 3});
  EXPECT_TRUE(feedback.objectives.empty());
  EXPECT_THAT(feedback.shortfalls, ElementsAre(ElementsAre(1, 1.0 / 16, 0)));
}

TEST_F(CoverOracles, BrokenSetCoverFilesNameTheLine) {
  EXPECT_THAT(refusal(diagonal(1, "", "1 2\n1 1\n1 3\n")),
              HasSubstr("scp.txt: line 3: found \"3\", expected a column, from 1 to 2"));
  EXPECT_THAT(refusal(diagonal(1, "", "1 2\n1 0\n1 1\n")),
              HasSubstr("line 2: found \"0\", expected a cost"));
  EXPECT_THAT(refusal(diagonal(1, "", "999999999 2\n1 1\n1 1\n")), HasSubstr("truncated"));
  EXPECT_THAT(refusal(diagonal(1, "", "1 1\n1\n1 1\n1 1\n")), HasSubstr("line 4: more follows"));
}

TEST_F(CoverOracles, DiagnosisDrawsRowsByWeightAndTakesMissingAsAnOutcome) {
  write("t.csv", "fever,rash,cases\nyes,no,6\n?,no,1\n?,yes,1\n");
  const std::string toml = fmt::format(
      "horizon = 8000\nlearner = [{{ type = 'fixed' }}]\n"
      "oracle = {{ type = 'diagnosis', data.path = '{}', weight_column = 'cases' }}",
      path("t.csv"));
  EXPECT_NEAR(finals(run(toml), "cover_time")[0], 1.25, 4 * 0.0049);
}

/// The first six items of each offline rule's ordering, and its total loss.
void expect_offline(const std::string& oracle,
                    const std::vector<std::pair<std::vector<int>, double>>& reference) {
  for (std::size_t rule = 0; rule < 2; ++rule) {
    const std::string toml = fmt::format(
        "metrics = ['loss']\noracle = {{ type = 'diagnosis', draw = 'each-once', {} }}\nlearner = "
        "[{{ type = '{}' }}]",
        oracle, rule == 0 ? "offline-adaptive-residual" : "offline-cumulative");
    const Scenario scenario = scenario_from(toml);
    std::vector<int> first;
    const Outcome outcome =
        trace_trial(scenario, 0, scenario.learners[0], 0, [&](const Value& event) {
          while (first.size() < 6)
            first.push_back(static_cast<int>(event["order"].list()[first.size()].integer()));
        });
    EXPECT_EQ(first, reference[rule].first);
    EXPECT_EQ(outcome.values.back(), reference[rule].second);
  }
}

TEST(Diagnosis, MeetsTheReferenceOnSoybeans) {
  const std::string file = outside_data("diagnosis/soybean.csv");
  SKIP_WITHOUT(file);
  expect_offline(fmt::format("data = {{ path = '{}', label_column = 'class' }}", file),
                 {{{0, 21, 5, 14, 6, 9}, 3181}, {{0, 21, 6, 14, 5, 9}, 3182}});
}

TEST(Diagnosis, MeetsTheReferenceOnMovies) {
  const std::string file = outside_data("movielens_small/questions.csv.gz");
  SKIP_WITHOUT(file);
  expect_offline(fmt::format("leave = 419, data.path = '{}'", file),
                 {{{31, 44, 7, 36, 4, 0}, 53793}, {{31, 44, 7, 36, 4, 35}, 53169}});
}

TEST(SetCover, GreedyIsWithinItsGuaranteeOfThePublishedOptima) {
  SKIP_WITHOUT(outside_data("setcover"));
  for (const auto& [name, optimum] : {std::pair{"41", 429},
                                      {"42", 512},
                                      {"43", 516},
                                      {"44", 494},
                                      {"45", 512},
                                      {"51", 253},
                                      {"61", 138},
                                      {"a1", 253},
                                      {"e1", 5}}) {
    const std::string keys =
        fmt::format("path = '{}/scp{}.txt'\ncover = 'all-rows'", outside_data("setcover"), name);
    // Chvátal's bound is the harmonic number of the largest column.
    Workbench bench;
    const auto oracle = bench.oracle<Cover>("set-cover", keys);
    std::vector<double> sizes(oracle->setup().items());
    oracle->answer(first_items(sizes.size())).objectives[0]->start()->gains(sizes);
    double harmonic = 0;
    for (int i = static_cast<int>(std::ranges::max(sizes)); i > 0; --i) harmonic += 1.0 / i;
    const double cost = cover_times(
        "horizon = 1\nlearner = [{ type = 'offline-cumulative' }]\n[oracle]\ntype = 'set-cover'\n" +
        keys)[0];
    EXPECT_GE(cost, optimum) << name;
    EXPECT_LE(cost, harmonic * optimum) << name;
  }
}

}  // namespace
}  // namespace askbench::test
