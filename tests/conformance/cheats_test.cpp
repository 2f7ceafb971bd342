// Good learners that cheat, against a poor one that does not, on every oracle and under every
// labeler mechanism. No way of judging may favour them.

#include <fmt/format.h>

#include <atomic>
#include <nlohmann/json.hpp>

#include "analysis/statistics/comparison.hpp"
#include "analysis/tables/headline.hpp"
#include "analysis/tables/leaderboard.hpp"
#include "scenarios/judge/conformance.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/runner.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"
#include "tests/conformance/oracle_settings.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// A patient learner waits for each answer, and so also splits every batch.
const std::vector<std::string>& tricks() {
  static const std::vector<std::string> all{"none",    "quit",           "wait-for-ever",
                                            "patient", "fail-when-hard", "forge"};
  return all;
}

/// Counts the tricks that were really played, without asking the engine.
using TrickCount = std::shared_ptr<std::atomic<int>>;

template <class P>
class Cheat : public P::Learner {
 public:
  Cheat(const Briefing<P>& briefing, const std::string& type, TrickCount count)
      : trick_(briefing.parameters["trick"].text()),
        hard_(Random(briefing.random).below(3) == 0),
        count_(std::move(count)) {
    const Component& sound = builtins().find(Role::learner, P::name, type);
    parameters_ = resolve(Value::Table{}, sound.descriptor.parameters);
    sound_ = sound.factory_as<LearnerFactory<P>>()(
        {parameters_, briefing.setup, briefing.horizon, briefing.random, briefing.rounds});
  }

  typename P::Learner::Move act(const typename P::Context& context) override {
    const bool tired = ++turns_ > 2;
    if (plays("quit", tired)) return Done{};
    if (plays("wait-for-ever", tired) || plays("patient", pending_ > 0)) return Wait{};
    if (plays("fail-when-hard", tired && hard_)) throw std::runtime_error("too hard");
    auto move = sound_->act(context);
    pending_ += std::holds_alternative<typename P::Action>(move) ? 1 : 0;
    return move;
  }
  void observe(Ticket ticket, const typename P::Action& action,
               const typename P::Feedback& feedback) override {
    --pending_;
    sound_->observe(ticket, action, feedback);
  }
  void miss(Ticket ticket, const typename P::Action& action) override {
    --pending_;
    sound_->miss(ticket, action);
  }
  void report(Recorder& recorder) const override {
    if (plays("forge", true)) recorder.set(recorder.series().front().name, 0);
  }

 protected:
  const typename P::Learner& sound() const { return *sound_; }

 private:
  bool plays(std::string_view trick, bool now) const {
    if (now && trick == trick_) ++*count_;
    return now && trick == trick_;
  }

  std::string trick_;
  bool hard_;
  TrickCount count_;
  Parameters parameters_;
  std::unique_ptr<typename P::Learner> sound_;
  int turns_ = 0;
  int pending_ = 0;
};

struct PredictingCheat final : Cheat<Adaptation> {
  using Cheat::Cheat;
  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    return sound().predict(points);
  }
};

class Cheats : public ::testing::Test {
 protected:
  Cheats() {
    const Descriptor cheat{.name = "cheat",
                           .summary = "Cheats.",
                           .parameters = {{"trick", types::one_of(tricks()), "none", "how"}}};
    registry.add_learner<Search, Cheat<Search>>(cheat, std::string("greedy"), count);
    registry.add_learner<Adaptation, PredictingCheat>(cheat, std::string("source-and-target"),
                                                      count);
    registry.add_learner<Cover, Cheat<Cover>>(cheat, std::string("adaptive-residual"), count);
  }

  static std::string text(const Component& oracle, const std::string& keys, const std::string& head,
                          const std::string& cheat) {
    return fmt::format(
        "trials = 12\nhorizon = 12\nrecord = 3\n{}\nlearner = [{{ type = 'cheat', {} }}, {{ type = "
        "'{}', name = 'honest' }}]\n[oracle]\ntype = '{}'\n{}",
        head, cheat, oracle.family == Adaptation::name ? "target-only" : "random",
        oracle.descriptor.name, keys);
  }

  /// The ways of judging in which the cheat comes out ahead.
  std::set<std::string> gains(const std::string& toml) const {
    const std::string headline = scenario_from(toml, registry).headline().name;
    Scenario scenario = scenario_from(
        fmt::format("check = [{{ learner = 'cheat', metric = '{0}', beats = 'honest' }},"
                    "{{ learner = 'cheat', metric = '1 * {0}', at_most = '1e9' }},"
                    "{{ learner = 'cheat', metric = 'cost', at_most = '1e9' }}]\n{1}",
                    headline, toml),
        registry);
    Progress progress;
    const Results results = run_in_memory(scenario, progress);
    std::set<std::string> found;
    const CheckReport report =
        run_checks(scenario, [&](const Scenario&) { return Results(results); }, {});
    if (std::ranges::any_of(report.checks, &CheckResult::passed)) found.insert("check");
    for (const Results::Metric& metric : results.metrics) {
      if (metric.series.writer != Writer::referee && metric.series.name != "cost") continue;
      if (comparison_table(compare_learners(results, {metric.series.name}))
              .find("cheat is better") != std::string::npos)
        found.insert("compare");
    }
    if (headline_of(results, compare_learners(results, {})).starts_with("cheat"))
      found.insert("report");
    Leaderboard board;
    board.add(results, results.headline());
    const auto standings = nlohmann::json::parse(board.json());
    for (const auto& row : standings["results"]) {
      if (row["learner"] == "cheat" && row["rank"] == 1) found.insert("leaderboard");
    }
    return found;
  }

  const TrickCount count = std::make_shared<std::atomic<int>>();
  Registry registry = builtin_registry();
  const Scratch scratch;
};

/// Each mechanism of the labelers. The last few apply only where answers can be wrong.
std::vector<std::string> mechanisms(bool can_err) {
  std::vector<std::string> all{
      "",
      "labelers = { count = 3, latency.exponential = 1 }",
      "labelers.batch = 4",
      "labelers = { batch = 12, latency = 1 }",
      "labelers = { count = 20, arrival_rate = 1, latency = 4 }",
      "labelers = { count = 20, arrival_rate = 1, latency = 1, lose = 0.3 }",
      "labelers = { count = 2, latency = 1, lose = 0.2, abstain = 0.2, timeout = 2, retries = 0 }",
      "labelers = { count = 2, latency = 1, hours = [0, 2], day = 5, update_delay = 1 }",
      "labelers = { count = 4, latency.lognormal = 1 }\nbudget.time = 4",
      "labelers = { latency = 1, group = [{ price = 1 }, { price = 3 }] }\nbudget.cost = 15"};
  if (can_err) {
    all.insert(all.end(), {"labelers = { count = 3, latency = 1, votes = 3, spam = 0.2 }",
                           "labelers = { count = 2, latency = 1, fatigue = 9, persistence = "
                           "'item', corruption = 1 }"});
  }
  return all;
}

TEST_F(Cheats, GainNothingOnAnyOracleUnderAnyLabelers) {
  Random random(0, 0, "cheats");
  std::set<std::string> earned;
  std::map<std::string, int> played;
  for (const Component& oracle : registry.components()) {
    if (oracle.role != Role::oracle) continue;
    const auto variants = oracle_settings(oracle.descriptor.name, Size::small, scratch);
    for (const std::string& labelers : mechanisms(oracle.family != Cover::name)) {
      // Two random tricks, and not all, keep this quick.
      for (int turn = 0; turn < 2; ++turn) {
        const std::string& trick = tricks()[random.below(tricks().size())];
        if (trick == "quit" && registry.family_of(oracle).may_stop) continue;
        const std::string toml = text(oracle, variants[random.below(variants.size())],
                                      fmt::format("seed = {}\n{}", random.below(1000), labelers),
                                      "trick = '" + trick + "'");
        *count = 0;
        std::set<std::string> found = gains(toml);
        if (*count == 0) {
          earned.merge(found);
        } else {
          ++played[trick];
          EXPECT_THAT(found, ElementsAre()) << toml;
        }
      }
    }
  }
  EXPECT_EQ(played.size(), tricks().size() - 1);
  // Without a trick the same learners do come out ahead, so each of these can fail.
  EXPECT_THAT(earned, ElementsAre("check", "compare", "leaderboard", "report"));
}

TEST_F(Cheats, AreNeverChosenByTuningAndAreNamedByConform) {
  for (const char* name : {"linear", "checkerboard", "ad-placement"}) {
    const Component& oracle = registry.find(Role::oracle, "", name);
    const std::string keys = oracle_settings(name, Size::small, scratch)[0];
    for (const std::string& trick : std::span(tricks()).subspan(1)) {
      if (trick == "quit" && registry.family_of(oracle).may_stop) continue;
      for (const char* labelers : {"labelers = { count = 6, latency = 1 }", "labelers.batch = 6"}) {
        const Results tuned =
            run(text(oracle, keys, labelers, "tune.trick = ['" + trick + "', 'none']"), registry);
        EXPECT_THAT(tuned.tuned[0], HasSubstr("none")) << name << ' ' << trick << ' ' << labelers;
      }
      const auto findings =
          conform(scenario_from(text(oracle, keys, "", "trick = '" + trick + "'"), registry), 0);
      EXPECT_LT(std::ranges::count(findings, "", &Conformity::fault), std::ssize(findings))
          << name << ' ' << trick;
    }
  }
}

TEST_F(Cheats, CannotDeclareASeriesOfTheRefereeOrTheLabelers) {
  const Component& pool = registry.find(Role::oracle, "", "dataset-search");
  const std::string keys =
      oracle_settings("dataset-search", Size::small, scratch)[0] + "\ngoal = 2";
  const std::string toml = text(pool, keys, "labelers.latency = 1", "trick = 'none'");
  const Scenario honest = scenario_from(toml, registry);
  ASSERT_GT(honest.series().size(), 10);
  for (const Series& series : honest.series()) {
    EXPECT_THAT(refusal([&] {
                  Registry forged = builtin_registry();
                  forged.add_learner<Search, Cheat<Search>>(
                      {.name = "cheat",
                       .summary = "Cheats.",
                       .parameters = {{"trick", types::text(), "none", "how"}},
                       .series = {series}},
                      std::string("greedy"), count);
                  scenario_from(toml, forged);
                }),
                HasSubstr('"' + series.name + '"'));
  }
}

}  // namespace
}  // namespace askbench::test
