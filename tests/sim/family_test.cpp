// A fourth family, declared here and nowhere else, goes through every command.

#include "sim/family.hpp"

#include <sstream>

#include "cli/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// Each round the learner guesses a number, and hears whether the secret is higher.
struct Guessing {
  static constexpr std::string_view name = "guessing";

  struct Setup {};
  struct Context {};
  using Action = double;
  using Feedback = bool;
  using Truth = double;
  using Learner = LearnerOf<Guessing>;
  using Oracle = OracleOf<Guessing>;

  struct Referee {
    using Score = double;

    Referee(const Setup& /*setup*/, std::size_t /*phases*/) {}
    static bool exhausted() { return false; }
    static Context context(const Oracle& /*oracle*/) { return {}; }
    static void admit(double /*guess*/) {}
    static Score score(double guess, double secret, std::size_t /*phase*/) {
      return std::abs(guess - secret) < 0.1 ? 1 : 0;
    }
    void charge(Score score) { hits += score; }
    void measure(const Learner& /*learner*/, const Oracle& /*oracle*/, Recorder& recorder) const {
      recorder.set("hits", hits);
    }

    double hits = 0;
  };

  static FamilyDescriptor descriptor() {
    return {.metrics = {{"hits", "guesses within 0.1", true, "0", "step", Better::higher,
                         Accrual::total}},
            .presentation = [](const Outline&) { return Presentation{{"hits"}}; },
            .control = "middle",
            .starter = R"(
              trials = 60
              horizon = 20
              oracle.type = "secret"
              labelers.latency = 1
              learner = [{ type = "middle" }, { type = "bisection" }]
              check = [{ learner = "bisection", metric = "hits", at_least = "step - 3" }])"};
  }
  static Value::Table describe(double guess) { return {{"guess", guess}}; }
  static Value::Table describe(bool higher, double /*score*/) { return {{"higher", higher}}; }
};

static_assert(Protocol<Guessing> && !Questioned<Guessing> && !Streamable<Guessing>);

class Secret final : public Guessing::Oracle {
 public:
  Secret(const Parameters& /*parameters*/, const Inputs& /*inputs*/) {}

  Outline outline() const override { return {}; }
  void draw(const Streams& streams) override { secret_ = streams("secret").uniform(); }
  const Guessing::Setup& setup() const override { return setup_; }
  bool answer(const double& guess) override { return secret_ > guess; }
  const double& truth() const override { return secret_; }

 private:
  Guessing::Setup setup_;
  double secret_ = 0;
};

class Bisection final : public Guessing::Learner {
 public:
  Bisection(const Briefing<Guessing>& /*briefing*/, bool learns) : learns_(learns) {}

  Move act(const Guessing::Context& /*context*/) override { return (low_ + high_) / 2; }
  void observe(Ticket /*ticket*/, const double& guess, const bool& higher) override {
    if (learns_) (higher ? low_ : high_) = guess;
  }

 private:
  bool learns_;
  double low_ = 0;
  double high_ = 1;
};

TEST(Family, ThatIsDeclaredOnceWorksWithEveryCommand) {
  Registry registry = builtin_registry();
  registry.add_family(make_family<Guessing>());
  registry.add_oracle<Guessing, Secret>({.name = "secret", .summary = "A number."});
  registry.add_learner<Guessing, Bisection>({.name = "bisection", .summary = "Halves."}, true);
  registry.add_learner<Guessing, Bisection>({.name = "middle", .summary = "Says a half."}, false);
  const auto say = [&](const std::vector<std::string>& arguments) {
    std::ostringstream out;
    EXPECT_EQ(run_command_line(arguments, registry, out, out), success) << out.str();
    return out.str();
  };
  const Scratch scratch;
  const std::string scenario = scratch.write("guess.toml", say({"init", "guessing"}));
  const std::string file = scratch.path("guess.h5");
  EXPECT_THAT(say({"list"}), HasSubstr("guessing"));
  EXPECT_THAT(say({"validate", scenario}), HasSubstr("guessing"));
  EXPECT_THAT(say({"run", scenario, "-o", file}), HasSubstr("hits"));
  EXPECT_THAT(say({"trace", scenario, "--learner", "middle"}), HasSubstr(R"("guess":0.5)"));
  EXPECT_THAT(say({"compare", file}), HasSubstr("bisection is better"));
  EXPECT_THAT(say({"check", file}), HasSubstr("holds"));
  EXPECT_THAT(say({"conform", scenario}), Not(HasSubstr("FAILED")));
  say({"report", file, "-o", scratch.path("guess.html")});
  EXPECT_THAT(content_of(scratch.path("guess.html")), HasSubstr("guesses within 0.1"));
}

TEST(Family, MustBeRegisteredBeforeItsComponents) {
  Registry registry = builtin_registry();
  EXPECT_THAT(
      refusal([&] { registry.add_oracle<Guessing, Secret>({.name = "secret", .summary = "."}); }),
      HasSubstr("first call add_family"));
}

}  // namespace
}  // namespace askbench::test
