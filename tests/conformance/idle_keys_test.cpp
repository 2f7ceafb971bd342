// Every declared parameter is varied, alone and beside each other one. It must change the trial, or
// be refused.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oracles/labelers/labeler_settings.hpp"
#include "scenarios/parse/document.hpp"
#include "scenarios/run/runner.hpp"
#include "sim/error.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/settings/value_text.hpp"
#include "tests/conformance/oracle_settings.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// `KEY=VALUE` for values of a parameter, other than its default, that lie far apart.
std::vector<std::string> settings_to_try(const std::string& prefix, const Parameter& parameter) {
  static const Value assorted = parse_toml(
      "all = [true, false, 2, 0.3, 1, 0, 0.999, 1e-6, 3, 5, 20, 40, 1000, 1e6, -1, [1], [1, 3], "
      "['standardize'], [[0.5, 0.5], [0.5, 0.5]]]",
      {});
  Value::List values = assorted["all"].list();
  const std::string& allowed = parameter.type.allowed;
  for (std::size_t open = allowed.find('"'); open != std::string::npos;) {
    const std::size_t close = allowed.find('"', open + 1);
    values.emplace_back(allowed.substr(open + 1, close - open - 1));
    open = allowed.find('"', close + 1);
  }
  const Value usual = parameter.fallback.value_or(Value{});
  std::vector<std::string> settings;
  for (const Value& value : values) {
    const bool same =
        number_in(value) ? number_in(value) == number_in(usual) : to_json(value) == to_json(usual);
    bool fits = false;
    refusal([&] { fits = parameter.type.read(value).has_value(); });
    if (fits && !same)
      settings.push_back(fmt::format("{}{}={}", prefix, parameter.name, to_toml(value)));
  }
  return settings;
}

/// Plays at random, and records a sum of all that a cover oracle shows it.
class CoverSpy final : public Cover::Learner {
 public:
  explicit CoverSpy(const Briefing<Cover>& briefing)
      : order_(first_items(briefing.setup.items())), random_(briefing.random) {}

  Move act(const Cover::Context& context) override {
    if (context.advice) {
      for (const Cover::Action& advised : *context.advice) take(advised);
    }
    random_.shuffle(std::span(order_));
    return order_;
  }
  void observe(Ticket /*ticket*/, const Cover::Action& /*order*/,
               const Cover::Feedback& feedback) override {
    for (const std::vector<double>& shortfalls : feedback.shortfalls) take(shortfalls);
    std::vector<double> gains(order_.size());
    for (const auto& objective : feedback.objectives) {
      objective->start()->gains(gains);
      take(gains);
    }
  }
  void report(Recorder& recorder) const override { recorder.set("seen", seen_); }

 private:
  void take(const auto& values) {
    for (const double value : values) seen_ = 0.99 * seen_ + value;
  }

  Cover::Action order_;
  Random random_;
  double seen_ = 0;
};

const Registry& with_spy() {
  static const Registry registry = [] {
    Registry all = builtin_registry();
    all.add_learner<Cover, CoverSpy>(
        {.name = "spy", .summary = "Looks.", .series = {{"seen", "a sum"}}});
    return all;
  }();
  return registry;
}

/// All that can be seen of some trials, or nothing if the scenario is refused.
std::optional<std::string> behaviour(Value written, const std::vector<std::string>& settings,
                                     std::size_t trials) {
  try {
    for (const std::string& setting : settings) {
      if (!setting.empty()) apply_setting(written, setting);
    }
    const Scenario scenario = prepare_scenario(written, with_spy());
    const Outline& outline = scenario.points[0].outline;
    std::string seen = fmt::format("{} {}", outline.items, outline.horizon.value_or(0));
    for (std::size_t trial = 0; trial < trials; ++trial) {
      const Outcome outcome = trace_trial(scenario, 0, scenario.learners[0], trial,
                                          [&](const Value& event) { seen += to_json(event); });
      seen += fmt::format("{}{}", fmt::join(outcome.values, " "), outcome.failure);
    }
    return seen;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Whether some value of a key is accepted beside another setting, and none changes anything.
bool accepted_in_vain(const Value& written, const std::string& beside,
                      const std::vector<std::string>& settings) {
  // Most effects show at once, and the rare ones get a longer look.
  for (const std::size_t trials : {1, 40}) {
    const auto before = behaviour(written, {beside}, trials);
    bool accepted = false;
    for (const std::string& setting : settings) {
      const auto after = before ? behaviour(written, {beside, setting}, trials) : std::nullopt;
      if (after && after != before) return false;
      accepted = accepted || after;
    }
    if (!accepted) return false;
  }
  return true;
}

/// The keys that were accepted in vain, each with the first setting beside which it was.
std::vector<std::string> idle_keys(const std::string& toml, const std::string& prefix,
                                   std::span<const Parameter> declared) {
  const Value written = parse_toml(toml, {"test.toml", "."});
  std::vector<std::vector<std::string>> tries;
  // Another key can switch one off by its word, or by being a number or being given at all.
  std::vector<std::string> modes{""};
  for (const Parameter& parameter : declared) {
    const auto& settings = tries.emplace_back(settings_to_try(prefix, parameter));
    const bool usually_a_number = number_in(parameter.fallback.value_or(Value{})).has_value();
    for (const std::string& setting : settings) {
      if (setting.ends_with('"') || (setting == settings[0] && !usually_a_number))
        modes.push_back(setting);
    }
  }
  std::vector<std::string> found;
  for (const std::string& mode : modes) {
    for (std::size_t i = 0; i < declared.size(); ++i) {
      if (mode.starts_with(prefix + declared[i].name + '=') ||
          !accepted_in_vain(written, mode, tries[i]))
        continue;
      found.push_back(mode.empty() ? declared[i].name : declared[i].name + " beside " + mode);
      tries[i].clear();
    }
  }
  return found;
}

std::string pairing_text(const std::string& oracle, const std::string& keys,
                         const std::string& learner) {
  return fmt::format(
      "horizon = 24\nrecord = 3\n[oracle]\ntype = '{}'\n{}\n[[learner]]\ntype = '{}'\nname = "
      "'it'\n",
      oracle, keys, learner);
}

TEST(IdleKeys, OfEveryLearnerAreRefused) {
  const Scratch scratch;
  for (const Component& learner : builtins().components()) {
    if (learner.role != Role::learner) continue;
    // The first oracle that it can play.
    const auto& all = builtins().components();
    std::string toml;
    ASSERT_TRUE(std::ranges::any_of(all, [&](const Component& oracle) {
      if (oracle.role != Role::oracle || oracle.family != learner.family) return false;
      const std::string& name = oracle.descriptor.name;
      toml = pairing_text(name, oracle_settings(name, Size::small, scratch)[0],
                          learner.descriptor.name);
      return refusal(toml) == "accepted";
    })) << learner.descriptor.name;
    EXPECT_THAT(idle_keys(toml, "learner.it.", learner.descriptor.parameters), ElementsAre())
        << learner.descriptor.name;
  }
}

TEST(IdleKeys, OfEveryOracleAreRefused) {
  const Scratch scratch;
  // Learners that heed all that an oracle shows them.
  const std::map<std::string_view, std::string> watchers{
      {"search", "oful"}, {"adaptation", "source-and-target"}, {"cover", "spy"}};
  for (const Component& oracle : builtins().components()) {
    if (oracle.role != Role::oracle) continue;
    const std::string& name = oracle.descriptor.name;
    const std::string toml = pairing_text(name, oracle_settings(name, Size::small, scratch)[0],
                                          watchers.at(oracle.family));
    ASSERT_EQ(refusal(toml, with_spy()), "accepted");
    EXPECT_THAT(idle_keys(toml, "oracle.", oracle.descriptor.parameters), ElementsAre()) << name;
  }
}

TEST(IdleKeys, OfTheLabelersAreRefused) {
  for (const std::string& toml :
       {pairing_text("linear", "arms = 9\ndimension = 3", "oful"),
        pairing_text("checkerboard", "source_size = 40\ntarget_size = 40\ntest_size = 40",
                     "target-only")}) {
    for (const char* labelers :
         {"count = 3\nlatency = 1", "count = 3\nlatency.exponential = 1\nspam = 0.5"}) {
      EXPECT_THAT(
          idle_keys(toml + "[labelers]\n" + labelers, "labelers.", LabelerSettings::parameters()),
          ElementsAre())
          << toml << labelers;
    }
  }
}

TEST(IdleKeys, AreNamedWithTheirLineAndReason) {
  const std::string bandit =
      "horizon = 10\noracle = { type = 'linear', arms = 3, dimension = 2 }\n";
  const std::string played = bandit + "learner = [{ type = 'oful' }]\n";
  EXPECT_THAT(refusal(played + "budget.time = 5"),
              HasSubstr("test.toml:4: budget.time: it can have no effect, as no time passes"));
  EXPECT_THAT(refusal(played + "labelers.tail = 3"), HasSubstr("there is no `noise`"));
  EXPECT_THAT(refusal(played + "change = [{ after = 10, turn = 90 }]"),
              HasSubstr("at most 10 rounds"));
  EXPECT_THAT(refusal(played + "change = [{ at = 1, turn = 90 }]"), HasSubstr("no time passes"));
  EXPECT_THAT(refusal(bandit + "learner = [{ type = 'oful', radius = 1, delta = 0.1 }]"),
              HasSubstr("delta: it can have no effect"));
  EXPECT_THAT(refusal("oracle.type = 'checkerboard'\nlearner = [{ type = 'target-only', predictor "
                      "= 'logistic', tune.k = [1, 7] }]"),
              HasSubstr("can have no effect"));
}

TEST(IdleKeys, AreLetThroughIfTheyMatterAnywhereOrHoldTheirDefault) {
  const std::string bandit =
      "horizon = 10\noracle = { type = 'linear', arms = 3, dimension = 2 }\n";
  for (const char* rest :
       {"learner = [{ type = 'oful', radius = 1, delta = 0.05 }]",
        "learner = [{ type = 'oful', delta = 0.1 }]\nsweep.'learner.oful.radius' = [1, 'theory']",
        "learner = [{ type = 'oful', delta = 0.1, tune.radius = [2, 'theory'] }]",
        "learner = [{ type = 'oful' }]\nchange = [{ after = 10, turn = 9 }]\nsweep.horizon=[5,20]",
        "learner = [{ type = 'oful' }]\nlabelers = { tail = 3, group = [{}, { noise = 1 }] }"})
    EXPECT_EQ(refusal(bandit + rest), "accepted");
}

}  // namespace
}  // namespace askbench::test
