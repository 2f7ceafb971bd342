#include <sstream>

#include "analysis/storage/results_file.hpp"
#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "sim/engine/world.hpp"
#include "sim/protocols/search.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

struct Response {
  ExitStatus status;
  std::string out;
  std::string err;
};

Response call(const std::vector<std::string>& arguments, const Registry& registry = builtins()) {
  std::ostringstream out;
  std::ostringstream err;
  const ExitStatus status = run_command_line(arguments, registry, out, err);
  return {status, out.str(), err.str()};
}

void check_starter(const std::string& family) {
  const Scratch scratch;
  const std::string scenario = scratch.write("s.toml", call({"init", family}).out);
  const std::string file = scratch.path("s.h5");
  EXPECT_THAT(call({"validate", scenario}).out, HasSubstr("(" + family + ")"));
  const Response ran = call(
      {"run", scenario, "-o", file, "--set", "trials=2", "--set", "horizon=60", "--threads", "2"});
  EXPECT_EQ(ran.status, success) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("±"));
  EXPECT_EQ(call({"summary", file}).out, ran.out);
  EXPECT_THAT(call({"summary", file, "--format", "csv"}).out, HasSubstr("point,learner,metric"));
  EXPECT_THAT(call({"summary", file, "--format=json"}).out, HasSubstr("\"ci_low\""));
}

TEST(Commands, EveryStarterValidatesRunsAndSummarises) {
  for (const auto& family : builtins().families()) check_starter(std::string(family->name));
}

TEST(Commands, TracePrintsAnObjectForEachEvent) {
  const Scratch scratch;
  const std::string scenario = scratch.write("s.toml", R"(
    horizon = 1
    labelers.latency = 2.5
    oracle = { type = "linear", noise = 0, features = [[1], [2]], theta = [-1] }
    learner = [{ type = "oful", radius = 3 }])");
  EXPECT_EQ(call({"trace", scenario, "--learner", "oful", "--trial", "3"}).out,
            R"({"time":0.0,"event":"query","ticket":0,"item":1,"score":6.0}
{"time":0.0,"event":"start","ticket":0,"labeler":0}
{"time":2.5,"event":"finish","ticket":0,"labeler":0,"outcome":"answered"}
{"time":2.5,"event":"answer","ticket":0,"reward":-2.0,"regret":1.0}
{"time":2.5,"event":"end","status":"horizon"}
)");
  EXPECT_THAT(call({"trace", scenario, "--learner", "ofu"}).err,
              HasSubstr("did you mean \"oful\""));
}

/// Throws in about half of its trials.
class Flaky final : public Search::Learner {
 public:
  explicit Flaky(const Briefing<Search>& briefing)
      : breaks_(Random(briefing.random).below(2) == 0) {}

  Move act(const Search::Context& /*context*/) override { return Item{0}; }
  void observe(Ticket ticket, const Item& /*item*/, const Search::Feedback& /*feedback*/) override {
    if (breaks_ && ticket == 2) throw std::runtime_error("it broke");
  }

 private:
  bool breaks_;
};

TEST(Commands, AFailingLearnerFailsItsOwnTrialsAndTheExitStatus) {
  Registry registry = builtin_registry();
  registry.add_learner<Search, Flaky>({.name = "flaky", .summary = "."});
  const Scratch scratch;
  const std::string scenario = scratch.write("s.toml", R"(
    trials = 30
    horizon = 5
    oracle = { type = "linear", dimension = 2, arms = 2 }
    learner = [{ type = "flaky" }, { type = "oful" }])");
  const Response ran = call({"run", scenario, "-o", scratch.path("r.h5")}, registry);
  EXPECT_EQ(ran.status, failure);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("flaky failed in trial"), HasSubstr("it broke")));
  const Results results = read_results(scratch.path("r.h5"));
  EXPECT_THAT(results.failures.size(), AllOf(::testing::Gt(0), ::testing::Lt(30)));
  for (std::size_t trial = 0; trial < 30; ++trial) {
    const bool failed = results.failures.contains({0, 0, trial});
    EXPECT_EQ(results.statuses[trial], failed ? Status::failed : Status::horizon);
    EXPECT_EQ(std::isnan(curve(results, "regret", {0, 0, trial})[0]), failed);
  }
  EXPECT_THAT(finals(results, "queries", 1), Each(5));
}

TEST(Commands, BadInputExitsWithTwoAndWritesNothing) {
  const Scratch scratch;
  const std::string good = scratch.write("s.toml", call({"init", "search"}).out);
  const std::string file = scratch.path("r.h5");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "Usage"},
      {{"rnu"}, "unknown command"},
      {{"run"}, "missing SCENARIO"},
      {{"run", good, good}, "unexpected argument"},
      {{"run", good, "--thread", "2"}, "--thread"},
      {{"run", good, "-o", file, "-o", file}, "given twice"},
      {{"run", good, "-o", file, "--threads", "-1"}, "--threads"},
      {{"run", good, "-o", file, "--set", "trials=0"}, "--set: trials: found 0"},
      {{"run", good, "-o", scratch.path("no/r.h5")}, "No such file"},
      {{"run", good, "-o", scratch.path("")}, "not a plain file"},
      {{"run", good, "-o", good}, "not an askbench results file"},
      {{"run", scratch.path("absent.toml")}, "absent.toml: No such file"},
      {{"trace", good}, "--learner"},
      {{"summary", file}, "No such file"},
      {{"summary", file, "--format", "xml"}, "allowed: table, csv, json"},
      {{"list", "ofull"}, "did you mean \"oful\""},
      {{"init", "serch"}, "did you mean \"search\""}};
  for (const auto& [arguments, message] : cases) {
    const Response reply = call(arguments);
    EXPECT_EQ(reply.status, bad_input) << message;
    EXPECT_THAT(reply.err, HasSubstr(message));
    EXPECT_EQ(reply.out, "");
  }
  EXPECT_THAT(scratch.names(), ElementsAre("s.toml"));
}

TEST(Commands, EachHasHelp) {
  EXPECT_THAT(call({"--version"}).out, HasSubstr("askbench 0."));
  for (const Command& command : commands()) {
    const std::string name(command.name);
    EXPECT_THAT(call({"--help"}).out, HasSubstr(name));
    EXPECT_THAT(call({name, "--help"}).out, HasSubstr("Usage: askbench " + name));
  }
}

TEST(Commands, ListDescribesEveryComponent) {
  for (const Component& each : builtins().components()) {
    EXPECT_THAT(call({"list"}).out, HasSubstr(each.descriptor.name));
    const std::string described = call({"list", each.descriptor.name}).out;
    EXPECT_THAT(described, HasSubstr(each.descriptor.summary));
    for (const Parameter& parameter : each.descriptor.parameters)
      EXPECT_THAT(described, HasSubstr(parameter.help));
  }
}

TEST(Commands, TheReferencePageIsCurrent) {
  EXPECT_EQ(call({"list", "--markdown"}).out, content_of(source_path("docs/reference.md")))
      << "run: build/askbench list --markdown > docs/reference.md";
}

TEST(ProgressBar, ShowsTheShareDoneAndTheTimeLeft) {
  EXPECT_EQ(progress_line(0, 5), "[------------------------------]   0%");
  EXPECT_EQ(progress_line(0.5, 64.5), "[###############---------------]  50%  1:05 left");
  EXPECT_THAT(progress_line(0.25, 1300.1), HasSubstr("1:05:01 left"));
}

}  // namespace
}  // namespace askbench::test
