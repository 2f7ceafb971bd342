#include "scenarios/run/tuning.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

/// Row r has the one feature r + 0.5, and belongs to patient r / 2.
class TuningRows : public Tables {
 protected:
  std::string table(int first, int end, const std::string& keys = "") const {
    std::string text = "x,patient,y\n";
    for (int row = first; row < end; ++row)
      text += fmt::format("{}.5,p{},{}\n", row, row / 2, row % 3);
    const std::string name = fmt::format("{}-{}.csv", first, end);
    write(name, text);
    return fmt::format("{{ path = '{}', label_column = 'y', ignore = 'patient'{} }}", path(name),
                       keys);
  }

  static std::string tuned(const char* type, const std::string& keys,
                           const std::string& head = "") {
    const char* learner = std::string_view(type).ends_with("shift")
                              ? "type = 'source-and-target', tune.k = [1, 3]"
                              : "type = 'oful', tune.ridge = [1, 3]";
    return fmt::format("horizon = 4\n{}\nlearner = [{{ {} }}]\n[oracle]\ntype = '{}'\n{}", head,
                       learner, type, keys);
  }

  template <class P>
  static std::unique_ptr<typename P::Oracle> oracle_of(const Scenario& scenario,
                                                       std::size_t trial) {
    const Parameters& keys = scenario.points[0].settings["oracle"];
    auto oracle = builtins()
                      .find(Role::oracle, "", keys["type"])
                      .template factory_as<OracleFactory<P>>()
                      .build(keys, *scenario.inputs);
    oracle->draw(scenario.streams(trial));
    return oracle;
  }

  /// The rows that a stage shows in any of several trials, or only those that it scores on.
  static std::set<int> rows_in(const Scenario& scenario, bool only_scored) {
    std::set<int> rows;
    const auto add = [&](const Matrix& points) {
      for (const auto& row : rows_of(points)) rows.insert(static_cast<int>(row[0]));
    };
    for (std::size_t trial = 0; trial < 8; ++trial) {
      if (scenario.family->name == Adaptation::name) {
        const auto oracle = oracle_of<Adaptation>(scenario, trial);
        add(*oracle->truth().test.points);
        if (!only_scored || oracle->setup().stream) add(*oracle->setup().target);
        if (!only_scored) add(*oracle->setup().source.points);
      } else if (const auto oracle = oracle_of<Search>(scenario, trial);
                 oracle->setup().changing()) {
        for (int round = 0; round < 100; ++round)
          rows.insert(static_cast<int>(oracle->answer(0).arms->row(0)[0]));
      } else {
        add(*oracle->setup().features);
      }
    }
    return rows;
  }

  /// The rows or, with a `group` of 2, the patients that tuning sees and a reported trial scores.
  static std::set<int> leaked(const std::string& toml, int group = 1) {
    Scenario scenario = scenario_from(toml);
    std::set<int> seen;
    for (const int row : rows_in(tuning_stage(scenario), false)) seen.insert(row / group);
    tune_in_memory(scenario);
    std::set<int> both;
    for (const int row : rows_in(scenario, true)) {
      if (seen.contains(row / group)) both.insert(row / group);
    }
    return both;
  }
};

TEST_F(TuningRows, AreNeverScoredInAdaptation) {
  const auto shift = [&](const std::string& target, const std::string& rest = "",
                         const std::string& head = "") {
    return tuned("dataset-shift",
                 fmt::format("source = {}\ntarget = {}\n{}", table(0, 80), target, rest), head);
  };
  const std::string target = table(100, 180);
  for (const std::string& toml :
       {shift(target), shift(table(0, 80)), shift(table(40, 120)), shift(target, "stream = true"),
        shift(target, "stream.after = 2"),
        shift(table(100, 180, ", sample = 50, per_trial = true")),
        shift(target, "test = " + table(170, 200)),
        shift(target, "test = " + table(170, 200), "tuning.oracle.test = " + table(190, 220)),
        shift(target, "", "tuning.oracle.target = " + table(150, 250)),
        shift(target, "", "tuning.oracle.test_share = 0.1"),
        tuned("biased-shift", "data = " + table(0, 200)),
        tuned("biased-shift", "stream.after = 2\ndata = " + table(0, 200))})
    EXPECT_THAT(leaked(toml), ElementsAre()) << toml;
  EXPECT_THAT(leaked(shift(table(79, 160, ", group_column = 'patient'")), 2), ElementsAre());
  EXPECT_THAT(refusal(shift(target, "test = " + target)), HasSubstr("`tuning.oracle.target`"));
  EXPECT_THAT(refusal(shift(target, "test_share = 0.6")), HasSubstr("`tuning.share`"));

  Scenario scenario = scenario_from(shift(target));
  tune_in_memory(scenario);
  EXPECT_EQ(oracle_of<Adaptation>(scenario, 0)->setup().target->rows(), 56);
  EXPECT_EQ(oracle_of<Adaptation>(scenario, 0)->truth().test.points->rows(), 24);
}

TEST_F(TuningRows, AreNeverScoredInSearch) {
  const std::string data = "data = " + table(0, 90) + '\n';
  for (const std::string& toml :
       {tuned("contextual", data), tuned("dataset-search", data + "cycle = 'all'"),
        tuned("dataset-search", data + "cycle = [0, 1]", "tuning.oracle.cycle = ['1.0', 2]"),
        tuned("dataset-search", data + "positive = 0", "tuning.oracle.data = " + table(60, 150)),
        tuned("dataset-search", data + "positive = 0",
              "tuning.oracle.data = " + table(0, 90, ", sample = 60"))})
    EXPECT_THAT(leaked(toml), ElementsAre()) << toml;
  // The start is given in both stages, and is not scored.
  EXPECT_THAT(leaked(tuned("dataset-search", data + "positive = 0\nstart = [3, 87]")),
              ElementsAre(3, 87));

  const auto pool = [&](const std::string& head) {
    Scenario scenario = scenario_from(tuned("dataset-search", data + "cycle = [0, 1]", head));
    tune_in_memory(scenario);
    return scenario.points[0].outline.items;
  };
  EXPECT_EQ(pool(""), 63);
  EXPECT_EQ(pool("tuning.share = 0.1"), 81);
  EXPECT_EQ(pool("tuning.oracle.cycle = [2]"), 90);
}

/// Plays its `item`, but gives up in the way that `vice` names once it has played three rounds.
class ViceCandidate final : public Search::Learner {
 public:
  explicit ViceCandidate(const Briefing<Search>& briefing)
      : vice_(briefing.parameters["vice"].text()) {}

  Move act(const Search::Context& /*context*/) override {
    if (vice_ == "none") return Item{played_++ % 2};
    if (++played_ <= 3) return Item{1};
    if (vice_ == "fail") throw std::runtime_error("too hard");
    return vice_ == "quit" ? Move(Done{}) : Move(Wait{});
  }
  void observe(Ticket /*ticket*/, const Item& /*item*/,
               const Search::Feedback& /*feedback*/) override {}
  void report(Recorder& recorder) const override { recorder.set("played", played_); }

 private:
  std::string vice_;
  Item played_ = 0;
};

TEST(TuningChoice, IsNeverACandidateThatGaveUpNorByAGuessedDirection) {
  Registry registry = builtin_registry();
  registry.add_learner<Search, ViceCandidate>({.name = "candidate",
                                               .summary = ".",
                                               .parameters = {{"vice", types::text(), "none", ""}},
                                               .series = {{.name = "played", .help = "."}}});
  const auto scenario = [](const std::string& vices, const std::string& keys) {
    return fmt::format(
        "horizon = 20\noracle = {{ type = 'linear', features = [[0], [1]], theta = [1] }}\n"
        "learner = [{{ type = 'candidate', tune.vice = [{}] }}]\n{}",
        vices, keys);
  };
  const std::string all = "'quit', 'stall', 'fail', 'none'";
  for (const char* keys :
       {"", "tuning.metric = 'precision'", "tuning = { metric = 'played', goal = 'min' }"})
    EXPECT_EQ(run(scenario(all, keys), registry).tuned[0], R"({ vice = "none" })") << keys;
  EXPECT_THAT(refusal(scenario(all, "tuning.metric = 'played'"), registry),
              AllOf(HasSubstr("tuning.goal"), HasSubstr("does not say which is better")));
  EXPECT_THROW(run(scenario("'quit', 'stall'", ""), registry), std::runtime_error);
}

TEST(TuningKeys, ThatCanHaveNoEffectAreRefused) {
  const std::string shift = "oracle = { type = 'smooth-shift', amplitude = 0 }\n";
  const std::string tuned = shift + "learner = [{ type = 'source-only', tune.k = [1, 3] }]\n";
  for (const std::string& toml :
       {tuned + "tuning.share = 0.2", tuned + "tuning.oracle.frequency = 2",
        shift + "learner = [{ type = 'source-only', k = 2, tune.k = [1, 3] }]"})
    EXPECT_THAT(refusal(toml), HasSubstr("it can have no effect")) << toml;
}

}  // namespace
}  // namespace askbench::test
