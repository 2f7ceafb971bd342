// Each of these learners has one fault, and takes a sound learner's place in a shipped scenario.

#include "analysis/statistics/comparison.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// A fault is some of these.
template <class P>
struct Fault {
  Value::Table parameters{};   ///< What the sound code is really given.
  const char* code = nullptr;  ///< Whose code that is, if not the learner's own.
  std::function<bool(Ticket)> ignores{};
  std::function<void(typename P::Action&, typename P::Feedback&)> garbles{};
  std::function<void(typename P::Learner::Move&, std::size_t turn)> misplays{};
};

template <class P>
class Faulty : public P::Learner {
 public:
  Faulty(const Briefing<P>& briefing, const std::string& type, Fault<P> fault)
      : fault_(std::move(fault)), parameters_(overridden(briefing.parameters, fault_.parameters)) {
    const Component& sound =
        builtins().find(Role::learner, P::name, fault_.code != nullptr ? fault_.code : type);
    for (const auto& [key, value] : fault_.parameters) parameters_.entry(key) = value;
    sound_ = std::any_cast<LearnerFactory<P>>(sound.factory)(
        {parameters_, briefing.setup, briefing.horizon, briefing.random});
  }

  typename P::Learner::Move act(const typename P::Context& context) override {
    auto move = sound_->act(context);
    if (fault_.misplays) fault_.misplays(move, turn_++);
    return move;
  }

  void observe(Ticket ticket, const typename P::Action& action,
               const typename P::Feedback& feedback) override {
    auto told = std::pair(action, feedback);
    if (fault_.garbles) fault_.garbles(told.first, told.second);
    if (!fault_.ignores || !fault_.ignores(ticket))
      sound_->observe(ticket, told.first, told.second);
  }

 protected:
  const typename P::Learner& sound() const { return *sound_; }

 private:
  Fault<P> fault_;
  Parameters parameters_;
  std::unique_ptr<typename P::Learner> sound_;
  std::size_t turn_ = 0;
};

struct FaultySearch final : Faulty<Search> {
  using Faulty::Faulty;
  Search::Belief belief(Item item) const override { return sound().belief(item); }
  std::span<const double> estimate() const override { return sound().estimate(); }
};

struct FaultyAdaptation final : Faulty<Adaptation> {
  using Faulty::Faulty;
  std::vector<Adaptation::Label> predict(const Adaptation::Points& points) const override {
    return sound().predict(points);
  }
};

template <class P, class Learner>
Registry broken(const std::string& type, const Fault<P>& fault) {
  Registry registry = builtin_registry();
  // The registry is this test's own, and a theorem knows a learner by its name.
  const_cast<Component&>(registry.find(Role::learner, P::name, type)).factory =
      LearnerFactory<P>([=](const Briefing<P>& briefing) {
        return std::make_unique<Learner>(briefing, type, fault);
      });
  return registry;
}

Scenario shipped(const std::string& name, const Registry& registry,
                 const std::vector<std::string>& settings) {
  return load_scenario(source_path("scenarios/" + name), settings, registry);
}

/// The checks of a shipped scenario that are violated. The settings only make it quicker.
std::vector<std::string> violated(const std::string& name, const Registry& registry,
                                  const std::vector<std::string>& settings) {
  Scenario scenario = shipped("bounds/" + name, registry, settings);
  std::vector<std::string> names;
  const CheckReport report = checked(scenario);
  for (const CheckResult& check : report.checks) {
    if (check.finding.verdict == Verdict::violated) names.push_back(check.name);
  }
  return names;
}

bool regresses(const std::string& name, const Registry& registry,
               const std::vector<std::string>& settings = {}) {
  Progress progress;
  const Results results = run_in_memory(shipped("starters/" + name, registry, settings), progress);
  EXPECT_THAT(results.failures, ElementsAre());
  return compare_with_baseline(
             results, run_in_memory(shipped("starters/" + name, builtins(), settings), progress),
             {})
      .alarming;
}

using ::testing::Contains;
using ::testing::IsEmpty;

TEST(BrokenLearners, InSearch) {
  const auto oful = [](const Fault<Search>& fault) {
    return broken<Search, FaultySearch>("oful", fault);
  };
  const auto caught = [&](const Fault<Search>& fault) {
    return violated("oful.toml", oful(fault), {"trials=12", "horizon=2000"});
  };
  EXPECT_THAT(caught({}), IsEmpty());
  EXPECT_THAT(caught({.parameters = {{"scale", 0.5}}}), Contains("oful-confidence"));
  EXPECT_THAT(caught({.ignores = [](Ticket ticket) { return ticket >= 20; }}),
              Contains("elliptical-potential"));
  EXPECT_THAT(caught({.garbles = [](Item&, Search::Feedback& feedback) { feedback.reward *= -1; }}),
              Contains("oful-regret"));
  EXPECT_THAT(caught({.garbles = [](Item& item, Search::Feedback&) { item = (item + 1) % 20; }}),
              Contains("oful-confidence"));
  // The width without its square root, and a radius three times too large, break no theorem here.
  EXPECT_FALSE(regresses("search.toml", oful({})));
  EXPECT_TRUE(regresses("search.toml", oful({.parameters = {{"c0", 1.0}}, .code = "qoful"})));
  EXPECT_TRUE(regresses("search.toml", oful({.parameters = {{"scale", 3.0}}})));
}

TEST(BrokenLearners, InAdaptation) {
  const auto safe = [](const Fault<Adaptation>& fault) {
    return broken<Adaptation, FaultyAdaptation>("anda-safe", fault);
  };
  const auto caught = [&](const Fault<Adaptation>& fault) {
    return violated("anda-cover.toml", safe(fault), {"trials=3"});
  };
  const auto stops_early = [](Adaptation::Learner::Move& move, std::size_t turn) {
    if (turn == 300) move = Done{};
  };
  EXPECT_THAT(caught({}), IsEmpty());
  // Safe with k - 1 still gives a cover, as it asks far more than it needs. EMMA does not.
  EXPECT_THAT(
      violated("anda-cover.toml",
               broken<Adaptation, FaultyAdaptation>("anda-emma", {.parameters = {{"k", 6}}}),
               {"trials=3"}),
      Contains("anda-cover"));
  EXPECT_THAT(caught({.parameters = {{"k", 8}}}), Contains("anda-cover"));
  EXPECT_THAT(caught({.parameters = {{"k_prime", 20}}}), Contains("anda-cover"));
  EXPECT_THAT(caught({.misplays = stops_early}), Contains("anda-cover"));
  EXPECT_THAT(violated("anda-error.toml",
                       safe({.garbles =
                                 [](Item&, Adaptation::Feedback& feedback) {
                                   feedback.label = 1 - feedback.label;
                                 }}),
                       {"oracle.target_size=100000", "oracle.test_size=500"}),
              Contains("anda-error"));
  EXPECT_TRUE(regresses("adaptation.toml",
                        safe({.ignores = [](Ticket ticket) { return ticket % 2 == 0; }}),
                        {"record=1"}));
}

TEST(BrokenLearners, InCover) {
  const auto residual = [](const Fault<Cover>& fault) {
    return broken<Cover, Faulty<Cover>>("adaptive-residual", fault);
  };
  const auto backwards = [](Cover::Learner::Move& move, std::size_t /*turn*/) {
    std::ranges::reverse(std::get<Cover::Action>(move));
  };
  EXPECT_THAT(violated("cover-ads.toml", residual({}), {}), IsEmpty());
  EXPECT_THAT(violated("cover-ads.toml",
                       residual({.ignores = [](Ticket ticket) { return ticket >= 10; }}), {}),
              Contains("cover_time"));
  EXPECT_THAT(violated("cover.toml", residual({.misplays = backwards}),
                       {"horizon=30000", "oracle.items=32",
                        "check=[{ bound = 'cover-regret', learner = 'adaptive-residual' }]"}),
              Contains("cover-regret"));
  EXPECT_TRUE(regresses("cover.toml", residual({.code = "cumulative"})));
}

}  // namespace
}  // namespace askbench::test
