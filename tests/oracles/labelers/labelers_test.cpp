#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/statistics/statistics.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/labelers/dawid_skene.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// One arm, played again and again. Its mean reward is 0.5, or with a logistic link nearly 1.
std::string one_arm(const std::string& head, const std::string& labelers, bool binary = false) {
  return fmt::format(
      "{}\nlearner = [{{ type = 'fixed' }}]\noracle = {{ type = 'linear', features = [[1]], {} "
      "}}\n[labelers]\n{}",
      head, binary ? "theta = [50], link = 'logistic'" : "theta = [0.5], noise = 0", labelers);
}

std::vector<double> measured(const std::string& metric, const std::string& labelers,
                             bool binary = false, int horizon = 2000) {
  return finals(
      run(one_arm(fmt::format("trials = 30\nrecord = 1\nhorizon = {}", horizon), labelers, binary)),
      metric);
}

std::vector<double> rewards(const std::string& labelers, int horizon, bool binary = false) {
  std::vector<double> all;
  for (const Value& event :
       trace(scenario_from(one_arm(fmt::format("horizon = {}", horizon), labelers, binary)))) {
    if (event["event"].text() == "answer") all.push_back(event["reward"].real());
  }
  return all;
}

TEST(Labelers, WaitAsErlangSays) {
  // M/M/3 with offered load 2: a task waits with chance 4/9, and then for 1 / (3 - 2) on average.
  const std::string queue = "count = 3\nlatency.exponential = 1\narrival_rate = 2";
  EXPECT_TRUE(averages(measured("waiting_time", queue, false, 20'000), 4.0 / 9));
  EXPECT_TRUE(averages(measured("utilisation", queue, false, 20'000), 2.0 / 3));
  // M/D/1 at load 1/2, by Pollaczek and Khinchine.
  EXPECT_TRUE(
      averages(measured("waiting_time", "latency = 1\narrival_rate = 0.5", false, 20'000), 0.5));
}

TEST(Labelers, TakeTheTimesOfTheirDistribution) {
  const Scratch scratch;
  EXPECT_TRUE(averages(measured("time", "latency = { lognormal = 2, sigma = 0.5 }"),
                       2000 * 2 * std::exp(0.125)));
  EXPECT_TRUE(
      averages(measured("time", fmt::format("latency.file = '{}'",
                                            scratch.write("t.csv", "who,s\na,1\nb,1\nc,7\n"))),
               6000));
  EXPECT_THAT(refusal(one_arm("horizon = 1", fmt::format("latency.file = '{}'",
                                                         scratch.write("u.csv", "1\n-2\n")))),
              HasSubstr("a time is -2"));
  for (const auto& [text, message] : {std::pair{"who,s\na,1\nb,2\nTotal,3\n", "is a total"},
                                      {"id,s\n1,5\n2,6\n", "which `column`"}})
    EXPECT_THAT(refusal(one_arm("horizon = 1",
                                fmt::format("latency.file = '{}'", scratch.write("v.csv", text)))),
                HasSubstr(message));
}

TEST(Labelers, WorkOnlyInTheirHours) {
  const auto times = [](const char* hours) {
    return curve(run(one_arm("horizon = 5", fmt::format("latency = 3\nhours = {}", hours))),
                 "time");
  };
  EXPECT_THAT(times("[9, 17]"), ElementsAre(12, 15, 18, 36, 39));
  EXPECT_THAT(times("[22, 2]"), ElementsAre(3, 25, 28, 49, 52));
}

TEST(Labelers, ReissueWhatTimesOutAndThenGiveItUp) {
  const Results results =
      run(one_arm("horizon = 2", "latency = 9\ntimeout = 4\nretries = 2\nprice = 5"));
  EXPECT_THAT(curve(results, "time"), ElementsAre(12, 24));
  EXPECT_THAT(curve(results, "cost"), ElementsAre(15, 30));
  EXPECT_THAT(curve(results, "lost"), ElementsAre(1, 2));
  EXPECT_THAT(curve(results, "delivered"), Each(0));
  EXPECT_TRUE(averages(measured("lost", "abstain = 0.3\nlose = 0.2\ntimeout = 1"), 2000 * 0.125));
  EXPECT_THAT(run(one_arm("horizon = 9", "lose = 1")).statuses, ElementsAre(Status::stalled));
}

TEST(Labelers, NeverOverspendWhoeverIsAsked) {
  const Results results = run(one_arm(
      "trials = 20\nhorizon = 999\nbudget.cost = 100",
      "votes = 2\nabstain = 0.3\nlatency.exponential = 1\ngroup = [{ count = 2 }, { price = 7 }]"));
  EXPECT_THAT(results.statuses, Each(Status::budget));
  EXPECT_THAT(finals(results, "cost"), Each(AllOf(::testing::Le(100), ::testing::Gt(50))));
}

TEST(Labelers, AnUpdateDelayFreesTheLabelerFirst) {
  std::string kinds;
  for (const Value& event :
       trace(scenario_from(one_arm("horizon = 4", "latency = 1\nupdate_delay = 1.5")))) {
    if (event["event"].text() == "query" || event["event"].text() == "answer")
      kinds += event["event"].text()[0];
  }
  EXPECT_EQ(kinds, "qqqaqaaa");
}

TEST(Labelers, VotesGoToDifferentLabelersAndPendingItemsAreNotAskedAgain) {
  const Scratch scratch;
  const auto events = trace(
      scenario_from(fmt::format("horizon = 5\nlabelers = {{ count = 4, votes = 3, "
                                "latency.exponential = 1 }}\nlearner = [{{ type = 'greedy' }}]\n"
                                "oracle = {{ type = 'dataset-search', positive = 1, data = {{ path "
                                "= '{0}', labels = '{0}' }} }}",
                                scratch.write("x.idx", idx({6}, {1, 1, 2, 2, 1, 3})))));
  std::set<std::pair<std::int64_t, std::int64_t>> pairs;
  for (std::size_t i = 0; i < 15; ++i)
    pairs.emplace(field(events, "start", "ticket").at(i), field(events, "start", "labeler").at(i));
  EXPECT_EQ(pairs.size(), 15);
  const auto items = field(events, "query", "item");
  EXPECT_EQ(std::set(items.begin(), items.end()).size(), 5);
}

TEST(Noise, AMajorityErrsAsTheBinomialSays) {
  const auto error = [](const std::string& keys) {
    return measured("label_error", "flip = 0.2\n" + keys, true);
  };
  EXPECT_TRUE(averages(error(""), 0.2));
  EXPECT_TRUE(averages(error("votes = 2"), 0.2));  // A tie is a coin toss.
  EXPECT_TRUE(averages(error("votes = 3"), 0.104));
  EXPECT_TRUE(averages(error("votes = 5\ncount = 9"), 0.05792));
}

TEST(Noise, EachKindErrsAtItsRate) {
  EXPECT_TRUE(averages(measured("label_error", "confusion = [[1, 0], [0.3, 0.7]]", true), 0.3));
  EXPECT_TRUE(
      averages(measured("label_error", "group = [{ count = 3 }, { spam = 1 }]", true), 0.125));
  // The sum of (1 - 2^(-n / 500)) / 2 over 2,000 tasks.
  EXPECT_TRUE(averages(measured("label_error", "fatigue = 500", true),
                       (1 - (1 - 0.0625) / (1 - std::exp2(-0.002)) / 2000) / 2));
  EXPECT_THAT(measured("label_error", "corruption = 50", true), Each(0.025));
  EXPECT_THAT(rewards("corruption = 2.5", 4), ElementsAre(-0.5, -0.5, 0, 0.5));
  // The mean of |2 eta - 1| is 1 - 2 Bayes.
  EXPECT_TRUE(averages(finals(run("trials = 30\nmetrics = ['label_error']\nlabelers.boundary = "
                                  "0.5\noracle.type = 'checkerboard'\n"
                                  "learner = [{ type = 'target-only' }]"),
                              "label_error"),
                       0.09498));
}

TEST(Noise, OnRewardsHasItsSpreadAndLeavesTheScoreAlone) {
  const auto beyond = [](std::vector<double> values, double gap) {
    for (double& value : values) value = std::abs(value - 0.5) > gap ? 1 : 0;
    return values;
  };
  EXPECT_TRUE(averages(beyond(rewards("noise = 2", 4000), 2), 0.3173));
  EXPECT_TRUE(averages(beyond(rewards("noise = 2\nvotes = 4", 4000), 1), 0.3173));
  EXPECT_TRUE(averages(beyond(rewards("noise = 2\ntail = 1", 4000), 2), 0.5));
  EXPECT_THAT(measured("found", "flip = 0.5", true, 50), Each(50));
}

TEST(Noise, PersistsForALabelerOrForAll) {
  const auto kinds = [](const char* persistence) {
    const auto all =
        rewards(fmt::format("count = 3\nnoise = 1\npersistence = '{}'", persistence), 60);
    return std::set(all.begin(), all.end()).size();
  };
  EXPECT_EQ(kinds("none"), 60);
  EXPECT_EQ(kinds("labeler"), 3);
  EXPECT_EQ(kinds("item"), 1);
}

TEST(Noise, ThatTheAnswersCannotTakeIsRefused) {
  for (const char* key : {"flip = 0.1", "noise = 1", "votes = 3", "spam = 1", "corruption = 1"}) {
    EXPECT_THAT(refusal(fmt::format("horizon = 1\noracle.type = 'ad-placement'\nlearner = [{{ type "
                                    "= 'random' }}]\nlabelers.{}",
                                    key)),
                HasSubstr("submodular"));
  }
  EXPECT_THAT(refusal(one_arm("horizon = 1", "flip = 0.1")), HasSubstr("numbers take `noise`"));
  EXPECT_THAT(refusal(one_arm("horizon = 1", "merge = 'majority'")), HasSubstr("\"mean\""));
  EXPECT_THAT(refusal(one_arm("horizon = 1", "confusion = [[1, 0], [0.3, 0.3]]", true)),
              HasSubstr("sum is 1"));
}

TEST(DawidSkene, LearnsOnlineWhomToTrust) {
  const auto error = [](const char* merge) {
    return estimate_mean(
               finals(run(fmt::format("trials = 5\nmetrics = ['label_error']\noracle.type = "
                                      "'checkerboard'\nlearner = [{{ type = 'target-only' }}]\n"
                                      "labelers = {{ votes = 7, merge = '{}', group = [{{ count = "
                                      "3, flip = 0.05 }}, {{ count = 4, spam = 1 }}] }}",
                                      merge)),
                      "label_error"))
        .mean;
  };
  // Three good labelers alone err at 0.00725; a majority of all seven errs at 0.098.
  EXPECT_LT(error("dawid-skene"), 0.02);
  EXPECT_GT(error("majority"), 0.08);
}

/// `truth` has the columns item and truth. Its items serve as the feature, and the source is two
/// other rows.
std::string replay(const Scratch& scratch, const std::string& answers, const std::string& truth,
                   const std::string& head, const std::string& source_class = "cat") {
  return fmt::format(
      R"({3}
    record = 1
    learner = [{{ type = "target-only" }}]
    labelers = {{ votes = "all", crowd = {{ path = "{0}", items = "{1}" }} }}
    [oracle]
    type = "dataset-shift"
    source = {{ path = "{2}", label_column = "truth" }}
    target = {{ path = "{1}", label_column = "truth", as_features = "item" }}
    test = {{ path = "{1}", label_column = "truth", as_features = "item" }})",
      answers, truth,
      scratch.write("source.csv", fmt::format("item,truth\n-1,{0}\n-2,{0}\n", source_class)), head);
}

TEST(Crowds, ReplayEachAnswerOnceWithItsTime) {
  const Scratch scratch;
  const std::string truth = scratch.write("t.csv", "item,truth\n7,cat\n8,dog\n9,dog\n");
  const Results results = run(replay(
      scratch,
      scratch.write("a.csv",
                    "worker,label,item,seconds\nu,dog,7,1\nv,dog,7,2\nw,cat,7,4\nu,dog,9,8\n"),
      truth, ""));
  EXPECT_THAT(finals(results, "time"), ElementsAre(15));
  EXPECT_THAT(finals(results, "cost"), ElementsAre(4));
  EXPECT_THAT(finals(results, "lost"), ElementsAre(1));
  EXPECT_THAT(finals(results, "label_error"), ElementsAre(0.5));
  EXPECT_THAT(
      refusal(replay(scratch, scratch.write("b.csv", "item,worker,label\n7,u,cow\n"), truth, "")),
      HasSubstr("\"cow\" is none of cat, dog"));
}

TEST(Crowds, NeverAnswerForASourceRowWithATargetRowsRecords) {
  const Scratch scratch;
  const std::string scenario =
      replay(scratch, scratch.write("a.csv", "item,worker,label\n7,u,cat\n8,u,dog\n9,u,dog\n"),
             scratch.write("t.csv", "item,truth\n7,cat\n8,dog\n9,dog\n"), "");
  EXPECT_THAT(finals(run(scenario + "\nstream = true"), "label_error"), ElementsAre(0));
  EXPECT_THAT(refusal(scenario + "\nstream = { after = 1 }"), HasSubstr("from the source"));
}

TEST(Crowds, GiveThePublishedErrorsOnTheProductSet) {
  SKIP_WITHOUT(outside_data("crowd"));
  const Scratch scratch;
  const Results results = run(replay(
      scratch, outside_data("crowd/product.answers.csv"), outside_data("crowd/product.truth.csv"),
      "metrics = ['label_error', 'dawid_skene_error']\nsweep.'labelers.merge' = "
      "['majority', 'dawid-skene']",
      "0"));
  EXPECT_NEAR(finals(results, "label_error")[0], 1 - 0.897, 5e-4);
  EXPECT_NEAR(finals(results, "dawid_skene_error", 0, 1)[0], 1 - 0.940, 5e-4);
}

/// The errors in percent, on the items with a known class, of the majority and of two fits. Tied
/// classes share an item. A fit's ties fall either way with its rounding, so it gives a range.
std::vector<::testing::Matcher<double>> crowd_errors(const std::string& name) {
  const Inputs inputs;
  const auto read = [&](const char* part, std::vector<Value> columns) {
    std::vector<std::vector<std::uint32_t>> numbers;
    for (const Labels& column : read_class_columns(
             Value::Path(outside_data("crowd/" + name + part)), std::move(columns), inputs)) {
      std::ranges::transform(column.ids, std::back_inserter(numbers.emplace_back()),
                             [&](std::uint32_t id) { return std::stoi(column.classes[id]); });
    }
    return numbers;
  };
  const auto answers = read(".answers.csv", {0, 1, 2});
  const auto gold = read(".truth.csv", {0, 1});
  const std::size_t classes = std::ranges::max(answers[2]) + 1;
  std::vector<ClassVotes> ballots(std::ranges::max(answers[0]) + 1);
  for (std::size_t i = 0; i < answers[0].size(); ++i)
    ballots[answers[0][i]].push_back({answers[1][i], answers[2][i]});
  const auto error = [&](bool fitted, const auto& judge) -> ::testing::Matcher<double> {
    const double each = 100 / static_cast<double>(gold[0].size());
    double wrong = 100;
    double slack = 0.005;  // The figures have two decimals.
    for (std::size_t i = 0; i < gold[0].size(); ++i) {
      const std::vector<double> chances = judge(ballots[gold[0][i]]);
      const auto leads = [top = std::ranges::max(chances)](double chance) {
        return chance > top - 1e-9;
      };
      if (!leads(chances[gold[1][i]])) continue;
      const auto tied = static_cast<double>(std::ranges::count_if(chances, leads));
      wrong -= each / tied;
      if (fitted) slack += each * (1 - 1 / tied);
    }
    return DoubleNear(wrong, slack);
  };
  const auto even = DawidSkene::fitted({.classes = classes, .learns_prior = false}, ballots, 10);
  const auto learnt = DawidSkene::fitted({classes}, ballots, 100);
  return {error(false, [&](const ClassVotes& each) { return vote_shares(each, classes); }),
          error(true, [&](const ClassVotes& each) { return even.posterior(each); }),
          error(true, [&](const ClassVotes& each) { return learnt.posterior(each); })};
}

TEST(Crowds, GiveTheErrorsOfAnIndependentImplementation) {
  SKIP_WITHOUT(outside_data("crowd"));
  const std::map<std::string, std::vector<double>> expected{
      {"bluebird", {24.07, 11.11, 10.19}},    {"rte", {10.31, 7.25, 7.25}},
      {"dog", {17.78, 15.86, 15.74}},         {"web", {26.93, 16.02, 17.23}},
      {"trec", {34.86, 30.00, 29.85}},        {"product", {10.34, 17.01, 6.03}},
      {"weather_amt", {14.67, 17.33, 16.33}}, {"polarity_amt", {5.70, 5.60, 5.60}}};
  for (const auto& [name, errors] : expected)
    EXPECT_THAT(errors, ::testing::ElementsAreArray(crowd_errors(name))) << name;
}

}  // namespace
}  // namespace askbench::test
