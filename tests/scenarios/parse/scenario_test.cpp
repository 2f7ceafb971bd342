#include <fmt/core.h>

#include "oracles/builtin.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/settings/value_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// The head is line 1, the oracle's own keys line 7 and the learner's line 10.
std::string bandit(const std::string& head, const std::string& oracle, const std::string& learner) {
  return fmt::format(
      "{}\nhorizon = 5\n[oracle]\ntype = 'linear'\ndimension = 2\narms = 3\n{}\n[[learner]]\n"
      "type = 'oful'\n{}\n",
      head, oracle, learner);
}

TEST(BadScenarios, NameTheFileTheLineTheKeyAndWhatIsAllowed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {bandit("", "", "ridge = 0"),
       "test.toml:10: learner.oful.ridge: found 0, expected a number above 0"},
      {bandit("", "", "ridge = -1"),
       "test.toml:10: learner.oful.ridge: found -1, expected a number above 0"},
      {bandit("", "", "ridge = nan"),
       "test.toml:10: learner.oful.ridge: found nan, expected a number above 0"},
      {bandit("", "", "ridge = '1'"), "found \"1\", expected a number above 0"},
      {bandit("", "", "ridge = 1e200"), "expected a number no larger than 1e+100"},
      {bandit("", "", "radius = 'wide'"),
       R"(found "wide", expected a number from 0, or one of "theory")"},
      {bandit("", "", "rigde = 1"),
       "test.toml:10: learner.oful.rigde: unknown key \"rigde\" (did you mean \"ridge\"?); "
       "allowed: type, name, monitors, match, tune, ridge, radius, scale, delta"},
      {bandit("", "", "monitors = ['none']"),
       "unknown monitor \"none\"; allowed: elliptical-potential"},
      {bandit("", "", "[[learner]]\ntype = 'oful'"),
       "test.toml:11: learner.oful.type: two learners are named \"oful\""},
      {bandit("", "", "[[learner]]\ntype = 'anda-safe'"),
       "test.toml:11: learner.anda-safe.type: \"anda-safe\" is a learner of the adaptation family, "
       "but the oracle's is search; allowed: oful, qoful"},
      {bandit("", "", "[[learner]]\nname = 'x'"), "test.toml:10: learner.x.type: missing"},
      {bandit("", "", "[[learner]]\ntype = 'random'\nmonitors = ['played-confidence']"),
       "it reads a probe, which \"random\" lacks"},
      {bandit("", "", "[[learner]]\ntype = 'ff-oful'"),
       "needs feature marks, which this oracle does not offer"},
      {bandit("", "", "[[learner]]\ntype = 'fixed'\nitem = 3"), "expected an item from 0 to 2"},
      {bandit("", "noise = -1", ""),
       "test.toml:7: oracle.noise: found -1, expected a number from 0"},
      {bandit("", "theta = [1, 2]", ""), "oracle.features: missing"},
      {bandit("", "theta = [1, 2]\nfeatures = [[1, 2], [3], [4, 5]]", ""),
       "test.toml:8: oracle.features: found [3.0]"},
      {bandit("", "theta = [1]\nfeatures = [[1], [2], [3]]", ""),
       "oracle.dimension: found 2, expected 1"},
      {bandit("trials = 2.5", "", ""),
       "test.toml:1: trials: found 2.5, expected a whole number from 1"},
      {bandit("trails = 2", "", ""), "(did you mean \"trials\"?)"},
      {bandit("trials = 100_000_000\nsweep.horizon = [1, 2]", "", ""), "the limit is 100000000"},
      {bandit("trials = 100_000_000\nrecord = 9999\nsweep.horizon = [9999]", "", ""),
       "GB and the limit is 1000"},
      {bandit("metrics = ['error']", "", ""),
       "test.toml:1: metrics: unknown metric \"error\"; allowed: found"},
      {bandit("labelers.cuont = 2", "", ""), "labelers.cuont: unknown key"},
      {bandit("reference = 'oful'", "", ""), "the search family takes none"},
      {bandit("name = 2024-01-01", "", ""), "put it in quotes"},
      {bandit("seed = ", "", ""), "test.toml:1: not valid TOML"},
      {bandit("sweep.seed = [1, 2]", "", ""), "sweep.seed: cannot be swept"},
      {bandit("sweep.learner.ofull.ridge = [1]", "", ""), "unknown learner \"ofull\""},
      {bandit("sweep.learner.oful.ridge = [1, 0]", "", ""),
       "test.toml:1: sweep.learner.oful.ridge: found 0"},
      {"oracle.type = 'ad-placement'\nlearner = [{ type = 'cumulative' }]",
       "test.toml: horizon: missing"},
      {"horizon = 1\noracle = { type = 'ad-placement', clicks = 600 }\nlearner = [{ type = "
       "'cumulative' }]",
       "at least items squared, which is 625"},
      {"reference = 'cumulative'\noracle.type = 'ad-placement'\nlearner = [{ type = 'cumulative' "
       "}]",
       "unknown hindsight reference"},
      {"oracle.type = 'checkerboard'\n[[learner]]\ntype = 'anda-safe'\nk = 22",
       "test.toml:4: learner.anda-safe.k: found 22, expected at most k_prime, which is 21"},
      {"oracle.type = 'checkerboard'\n[learner]\ntype = 'anda-safe'",
       "expected one or more [[learner]] tables"},
      {"", "test.toml: oracle: missing"}};
  for (const auto& [toml, message] : cases) EXPECT_THAT(refusal(toml), HasSubstr(message));
}

TEST(BadScenarios, AClassOrStartThatThePoolLacks) {
  const Scratch scratch;
  const auto refused = [&](const std::string& keys) {
    return refusal(fmt::format(
        "horizon = 1\nlearner = [{{ type = 'oful' }}]\n[oracle]\ntype = 'dataset-search'\n{}\n"
        "data = {{ path = '{}', labels = '{}', rows = [0, 2] }}",
        keys, scratch.write("x.idx", idx({3}, {1, 2, 3})),
        scratch.write("y.idx", idx({3}, {4, 5, 6}))));
  };
  EXPECT_THAT(refused("positive = 6"),
              HasSubstr("no row is of class 6; the table has 2 classes: 4 (1), 5 (1)"));
  EXPECT_THAT(refused("positive = 5\nstart = 2"), HasSubstr("expected a row from 0 to 1"));
  EXPECT_THAT(refused("positive = 5\nstart = 0"), HasSubstr("row 0 is of class 4"));
  EXPECT_EQ(refused("positive = 5.0\nstart = 1"), "accepted");
}

TEST(Registry, RefusesANameTwice) {
  Registry registry = builtin_registry();
  EXPECT_THAT(refusal([&] { add_linear(registry); }), HasSubstr("registered twice"));
}

TEST(Settings, ReachEveryKeyAndPinASweep) {
  const Scratch scratch;
  const std::string path =
      scratch.write("s.toml", bandit("sweep.oracle.noise = [1, 2]", "", "name = 'r0.1'"));
  const std::vector<std::string> settings{"learner.r0.1.radius=0.5", "labelers.count=2", "name=a b",
                                          "oracle.noise=3"};
  const Scenario scenario = load_scenario(path, settings, builtins());
  ASSERT_EQ(scenario.points.size(), 1);
  EXPECT_EQ(scenario.name, "a b");
  EXPECT_EQ(scenario.points[0].entrants[0].parameters["radius"].real(), 0.5);
  EXPECT_EQ(scenario.points[0].settings["labelers"]["count"].count(), 2);
  EXPECT_EQ(scenario.points[0].settings["oracle"]["noise"].real(), 3);
  const auto refused = [&](const std::string& setting) {
    return refusal([&] { load_scenario(path, std::vector{setting}, builtins()); });
  };
  EXPECT_THAT(refused("learner.r0.1.ridge=0"), HasSubstr("--set: learner.r0.1.ridge: found 0"));
  EXPECT_THAT(refused("horizon.x=1"), HasSubstr("horizon is not a table"));
  EXPECT_THAT(refused("horizon"), HasSubstr("expected KEY=VALUE"));
}

TEST(Sweeps, VaryTheLastKeyFastest) {
  const Scenario scenario = scenario_from(
      bandit("", "", "[sweep]\n'oracle.noise' = [1, 2]\n'learner.oful.ridge' = [3, 4, 5]"));
  EXPECT_EQ(to_toml(scenario.sweep[0].values), "[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]");
  EXPECT_EQ(to_toml(scenario.sweep[1].values), "[3.0, 4.0, 5.0, 3.0, 4.0, 5.0]");
  EXPECT_EQ(scenario.points[4].entrants[0].parameters["ridge"].real(), 4);
}

TEST(Scenarios, TheResolvedTextReadsBackAsTheSameScenario) {
  const Scenario scenario = scenario_from(bandit("name = 'a \"b\" \\ é'", "noise = 1e-7",
                                                 "[sweep]\n'learner.oful.radius' = [1, 'theory']"));
  const std::string text = layout_of(scenario).about("scenario");
  EXPECT_THAT(text, HasSubstr("delta = 0.05"));
  const Scenario again = scenario_from(text);
  EXPECT_EQ(layout_of(again).about("scenario"), text);
  EXPECT_EQ(layout_of(again).identities, layout_of(scenario).identities);
}

std::vector<std::string> swept(const std::string& sweep) {
  const Results layout =
      layout_of(scenario_from("horizon = 1\nlearner = [{ type = 'oful' }]\noracle = { type = "
                              "'linear', arms = 2, dimension = 2 }\n[sweep]\n" +
                              sweep));
  EXPECT_EQ(layout_of(scenario_from(layout.about("scenario"))).identities, layout.identities);
  std::vector<std::string> values;
  values.reserve(layout.sweep.size());
  for (const SweptKey& key : layout.sweep) values.push_back(to_toml(key.values));
  return values;
}

TEST(Sweeps, RangesGiveTheNumbersThatOneWouldType) {
  EXPECT_THAT(swept("oracle.noise = { from = 0, to = 0.4, count = 5 }"),
              ElementsAre("[0.0, 0.1, 0.2, 0.3, 0.4]"));
  EXPECT_THAT(swept("oracle.noise = { from = 10, to = 0.001, count = 3, scale = 'log' }"),
              ElementsAre("[10.0, 0.1, 0.001]"));
  EXPECT_THAT(swept("horizon = { from = 1, to = 10, count = 7, scale = 'log', round = true }"),
              ElementsAre("[1, 2, 3, 5, 7, 10]"));
  EXPECT_THAT(refusal([] { swept("horizon = { from = 0, to = 9, count = 3, scale = 'log' }"); }),
              HasSubstr("above 0"));
}

TEST(Sweeps, LinkedKeysMoveInStep) {
  const std::string keys = "oracle.arms = [3, 4]\nhorizon = [5, 6, 7]\noracle.dimension = [8, 9]\n";
  EXPECT_THAT(swept(keys + "linked = [['oracle.arms', 'oracle.dimension']]"),
              ::testing::UnorderedElementsAre("[3, 3, 3, 4, 4, 4]", "[5, 6, 7, 5, 6, 7]",
                                              "[8, 8, 8, 9, 9, 9]"));
  EXPECT_THAT(refusal([&] { swept(keys + "linked = [['oracle.arms', 'horizon']]"); }),
              HasSubstr("has 3 values"));
  EXPECT_THAT(refusal([&] { swept(keys + "linked = [['oracle.arm']]"); }),
              HasSubstr("is not swept"));
}

TEST(Scenarios, EveryShippedStudyRuns) {
  SKIP_WITHOUT(FASHION_MNIST);
  for (const auto& entry : std::filesystem::directory_iterator(source_path("scenarios/studies"))) {
    const std::string text = content_of(entry.path());
    if (text.find("$ASKBENCH_DATA") != std::string::npos &&
        !std::filesystem::exists(outside_data("")))
      continue;
    std::vector<std::string> settings{"trials=1", "horizon=3"};
    if (text.find(FASHION_MNIST) != std::string::npos)
      settings.emplace_back("oracle.data.rows=[0, 1500]");
    if (text.find("[tuning]") != std::string::npos) settings.emplace_back("tuning.trials=1");
    Scenario scenario = load_scenario(entry.path(), settings, builtins());
    tune_in_memory(scenario);
    Progress progress;
    EXPECT_THAT(run_in_memory(scenario, progress).statuses,
                Each(::testing::AnyOf(Status::horizon, Status::done, Status::budget)))
        << entry.path();
  }
}

TEST(Scenarios, PathsStartAtTheScenarioOrAtAVariable) {
  const auto resolved = [](const std::string& text) {
    const std::vector<Parameter> declared{{"p", types::path(), types::required, ""}};
    return resolve(parse_toml("p = '" + text + "'", {"s.toml", "/studies"}), declared)["p"].path();
  };
  setenv("ASKBENCH_TEST_FOLDER", "/data", 1);
  EXPECT_EQ(resolved("a/x.idx"), "/studies/a/x.idx");
  EXPECT_EQ(resolved("$ASKBENCH_TEST_FOLDER/x.idx"), "/data/x.idx");
  EXPECT_THAT(refusal([&] { resolved("$ASKBENCH_UNSET/x"); }),
              HasSubstr("ASKBENCH_UNSET is not set"));
}

}  // namespace
}  // namespace askbench::test
