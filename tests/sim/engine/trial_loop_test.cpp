#include <cmath>

#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

using ::testing::IsNan;

template <class P>
using Script = std::function<typename P::Learner::Move(std::size_t turn)>;

/// Makes the moves of its script.
template <class P>
class Scripted : public P::Learner {
 public:
  Scripted(const Briefing<P>& /*briefing*/, Script<P> script) : script_(std::move(script)) {}

  typename P::Learner::Move act(const typename P::Context& /*context*/) override {
    return script_(turn_++);
  }
  void observe(Ticket /*ticket*/, const typename P::Action& /*action*/,
               const typename P::Feedback& /*feedback*/) override {}

 private:
  Script<P> script_;
  std::size_t turn_ = 0;
};

class Predicting final : public Scripted<Adaptation> {
 public:
  Predicting(const Briefing<Adaptation>& briefing, Script<Adaptation> script,
             Adaptation::Label label)
      : Scripted(briefing, std::move(script)), label_(label) {}

  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    return std::vector(points->rows(), label_);
  }

 private:
  Adaptation::Label label_;
};

/// Three labelers who take the given times, or never answer where that is NaN.
class Delays final : public Labelers {
 public:
  Delays(std::vector<double> delays, Clock& clock) : delays_(std::move(delays)), clock_(clock) {}

  bool need_margins() const override { return false; }
  bool can_pay() const override { return true; }
  double cost() const override { return 0; }
  void submit(std::uint32_t slot, Ticket ticket, const Question& /*question*/) override {
    if (!std::isnan(delays_.at(ticket))) clock_.schedule(delays_[ticket], Cue::work, slot);
  }
  std::optional<Reply> resume(std::uint32_t slot) override { return Reply{slot, 0.0}; }

 private:
  std::vector<double> delays_;
  Clock& clock_;
};

Registry with_script(const Script<Search>& script) {
  Registry registry = builtin_registry();
  registry.add_learner<Search, Scripted<Search>>({.name = "script", .summary = "."}, script);
  return registry;
}

Search::Learner::Move always_second(std::size_t /*turn*/) { return Item{1}; }

/// Two arms, with means 0.75 and 0.25.
std::string two_arms(const std::string& head) {
  return head + R"(
    oracle = { type = "linear", features = [[1, 0], [0, 1]], theta = [0.75, 0.25] }
    learner = [{ type = "script" }])";
}

std::vector<Value> trace_with_delays(const Registry& registry, const std::vector<double>& delays) {
  Scenario scenario = scenario_from(two_arms("horizon = 3"), registry);
  scenario.points[0].rules.pacing.in_flight = 3;
  scenario.points[0].rules.labelers = [=](Clock& clock, const Streams&) {
    return std::make_unique<Delays>(delays, clock);
  };
  return trace(scenario);
}

TEST(TrialLoop, ScoresBeneathTheNoiseAtEvenlySpacedSteps) {
  const Results results = run(two_arms("horizon = 10\nrecord = 4"), with_script(always_second));
  EXPECT_THAT(results.steps, ElementsAre(3, 5, 8, 10));
  EXPECT_THAT(curve(results, "regret"), ElementsAre(1.5, 2.5, 4, 5));
  EXPECT_THAT(curve(results, "static_regret"), ElementsAre(1.5, 2.5, 4, 5));
  EXPECT_THAT(curve(results, "found"), Each(0));
  EXPECT_THAT(curve(results, "queries"), ElementsAre(3, 5, 8, 10));
  EXPECT_THAT(results.statuses, ElementsAre(Status::horizon));
}

TEST(TrialLoop, DeliversAnswersOnceEachInOrderOfArrival) {
  // They arrive when queries made at times 0, 1 and 2 with delays 5, 1 and 3 would.
  const auto events = trace_with_delays(with_script(always_second), {5, 2, 5});
  EXPECT_THAT(field(events, "answer", "ticket"), ElementsAre(1, 0, 2));
  EXPECT_EQ(events.back()["time"].real(), 5);
  EXPECT_EQ(events.back()["status"].text(), "horizon");
}

TEST(TrialLoop, StallsWhenALearnerWaitsForALostAnswer) {
  const auto ask_once = [](std::size_t turn) -> Search::Learner::Move {
    if (turn == 0) return Item{0};
    return Wait{};
  };
  const auto events = trace_with_delays(with_script(ask_once), {std::nan("")});
  EXPECT_THAT(field(events, "answer", "ticket"), ElementsAre());
  EXPECT_EQ(events.back()["status"].text(), "stalled");
}

TEST(TrialLoop, AWaitingLearnerMovesAgainAfterTheNextAnswer) {
  const auto by_turns = [](std::size_t turn) -> Search::Learner::Move {
    if (turn % 2 == 0) return Item{0};
    return Wait{};
  };
  const auto events = trace_with_delays(with_script(by_turns), {1, 2, 4});
  EXPECT_EQ(events.back()["time"].real(), 7);
  EXPECT_EQ(events.back()["status"].text(), "horizon");
}

TEST(TrialLoop, GivesALearnerThatQuitsNoLossAtStepsThatItNeverReached) {
  const auto three = [](std::size_t turn) -> Search::Learner::Move {
    if (turn < 3) return Item{1};
    return Done{};
  };
  const Results results = run(two_arms("horizon = 8\nrecord = 4"), with_script(three));
  EXPECT_THAT(curve(results, "queries"), ElementsAre(2, 3, 3, 3));
  EXPECT_THAT(curve(results, "regret"), ElementsAre(1, IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(curve(results, "precision"), ElementsAre(0, IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(curve(results, "found"), Each(0));
  EXPECT_THAT(results.statuses, ElementsAre(Status::quit));
  EXPECT_EQ(results.usage({}).steps, 3);
}

TEST(TrialLoop, LabelersWorkSideBySide) {
  const Results results = run(two_arms("horizon = 7\nlabelers = { count = 3, latency = 5 }"),
                              with_script(always_second));
  EXPECT_THAT(curve(results, "time"), ElementsAre(5, 5, 5, 10, 10, 10, 15));
}

TEST(TrialLoop, ABatchIsChosenBeforeAnyAnswerEvenWithoutLatency) {
  std::string kinds;
  for (const Value& event : trace(scenario_from(two_arms("horizon = 5\nlabelers.batch = 3"),
                                                with_script(always_second)))) {
    kinds += event["event"].text()[0];
  }
  EXPECT_EQ(kinds, "qqqaaaqqaae");
}

TEST(TrialLoop, StopsAtACostBudgetHoweverThePricesRound) {
  const Results results = run(two_arms("horizon = 9\nlabelers.price = 0.1\nbudget.cost = 0.3"),
                              with_script(always_second));
  EXPECT_THAT(finals(results, "queries"), ElementsAre(3));
  EXPECT_THAT(results.statuses, ElementsAre(Status::budget));
}

TEST(TrialLoop, IssuesNoQueryWhoseAnswerIsSureToComeAfterTheTimeBudget) {
  const Results results = run(two_arms("horizon = 9\nlabelers.latency = 2\nbudget.time = 5"),
                              with_script(always_second));
  EXPECT_THAT(finals(results, "cost"), ElementsAre(2));
  EXPECT_THAT(finals(results, "time"), ElementsAre(4));
  EXPECT_THAT(results.statuses, ElementsAre(Status::budget));
}

TEST(TrialLoop, ChargesAQueryWhoseAnswerComesTooLate) {
  const Results results =
      run(two_arms("horizon = 9\nlabelers = { latency = 2, abstain = 1e-9 }\nbudget.time = 5"),
          with_script(always_second));
  EXPECT_THAT(finals(results, "delivered"), ElementsAre(2));
  EXPECT_THAT(finals(results, "lost"), ElementsAre(1));
  EXPECT_THAT(finals(results, "regret"), ElementsAre(1.5));
  EXPECT_THAT(results.statuses, ElementsAre(Status::budget));
}

TEST(TrialLoop, TheScoresAtAStepAreThoseOfTheFirstQueriesWhateverBecameOfThem) {
  const auto regret = [](const std::string& labelers) {
    return curve(run("horizon = 200\noracle = { type = 'linear', dimension = 5, arms = 20 }\n"
                     "learner = [{ type = 'random' }]\n" +
                     labelers),
                 "regret");
  };
  for (const char* keys :
       {"lose = 0.5", "lose = 0.9, latency.exponential = 30", "lose = 0.5, votes = 3", "lose = 1",
        "abstain = 0.5, latency.lognormal = 9", "lose = 0.5, timeout = 4, update_delay = 2"}) {
    EXPECT_EQ(regret("labelers = { count = 50, arrival_rate = 1, " + std::string(keys) + " }"),
              regret(""))
        << keys;
  }
}

TEST(TrialLoop, ALearnerThatStopsIsStillScoredOnTheWorldAsItChanges) {
  const Results results = run(R"(
    horizon = 40
    record = 4
    oracle = { type = "checkerboard", target_size = 40, source_size = 400, test_size = 200 }
    change = [{ after = 20, concept_shift = 1 }]
    learner = [{ type = "source-only" }])");
  const double before = curve(results, "error")[0];
  EXPECT_THAT(curve(results, "error"),
              Pointwise(DoubleNear(1e-12), {before, before, 1 - before, 1 - before}));
  EXPECT_THAT(results.statuses, ElementsAre(Status::done));
}

std::string failure_of(const std::string& toml, const Registry& registry) {
  const Results results = run(toml, registry);
  EXPECT_THAT(results.statuses, ElementsAre(Status::failed));
  EXPECT_THAT(curve(results, "queries"), Each(IsNan()));
  return results.failures.at({});
}

TEST(IllegalMoves, InSearch) {
  EXPECT_EQ(failure_of(two_arms("horizon = 3"), with_script([](std::size_t) { return Item{2}; })),
            "illegal move: there is no item 2 among 2");
}

TEST(IllegalMoves, APassOutsideAStream) {
  EXPECT_THAT(failure_of(two_arms("horizon = 3"), with_script([](std::size_t) { return Pass{}; })),
              HasSubstr("only a stream's point"));
}

TEST(IllegalMoves, InAdaptation) {
  const auto failure = [](Item item, Adaptation::Label label) {
    Registry registry = builtin_registry();
    registry.add_learner<Adaptation, Predicting>(
        {.name = "script", .summary = "."}, Script<Adaptation>([=](std::size_t) { return item; }),
        label);
    return failure_of(
        "oracle = { type = 'checkerboard', target_size = 5 }\nlearner = [{ type = 'script' }]",
        registry);
  };
  EXPECT_THAT(failure(3, 0), HasSubstr("target point 3 has already been asked"));
  EXPECT_THAT(failure(5, 0), HasSubstr("no target point 5"));
  EXPECT_THAT(failure(3, 2), HasSubstr("predicted class 2"));
}

TEST(IllegalMoves, InCover) {
  for (const Cover::Action& order : {Cover::Action{0, 1}, {0, 1, 1}, {0, 1, 3}}) {
    Registry registry = builtin_registry();
    registry.add_learner<Cover, Scripted<Cover>>({.name = "script", .summary = "."},
                                                 Script<Cover>([=](std::size_t) { return order; }));
    EXPECT_THAT(failure_of("horizon = 1\noracle = { type = 'ad-placement', items = 3 }\n"
                           "learner = [{ type = 'script' }]",
                           registry),
                HasSubstr("illegal move"));
  }
}

}  // namespace
}  // namespace askbench::test
