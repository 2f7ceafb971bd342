#include "cli/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/tables/leaderboard.hpp"
#include "analysis/tables/summary.hpp"
#include "cli/running.hpp"
#include "scenarios/parse/suite.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

/// The first metric that a task names, or else its headline.
const Results::Metric& ranked_metric(const Scenario& scenario, const Results& results) {
  const Value& named = scenario.whole["metrics"];
  const Results::Metric* first =
      named.given() && !named.list().empty() ? results.metric(named.list()[0].text()) : nullptr;
  return first != nullptr ? *first : results.headline();
}

}  // namespace

ExitStatus leaderboard_command(const Call& call) {
  const auto format =
      call.choice("format", Choices<std::string (Leaderboard::*)() const>{
                                {"table", &Leaderboard::table}, {"json", &Leaderboard::json}});
  if (call.has("plugin") && !call.has("learner"))
    throw InputError("say which of the plugin's learners to enter, with --learner TYPE");
  const std::vector<Task> tasks =
      read_suite(call.operand, {call.all("plugin"), call.all("learner"), call.all("set")});
  if (std::ranges::none_of(tasks, &std::string::empty, &Task::lacking))
    throw InputError(fmt::format("no task of this suite has its data: {}", tasks[0].lacking));
  const std::filesystem::path folder = call.text("output", "");
  if (call.has("output")) std::filesystem::create_directories(folder);
  Leaderboard board;
  std::string failures;
  supervise(call, [&](StoredRun& run) {
    // A task that would be refused is found before any is played.
    for (const Task& task : tasks) {
      if (call.has("output") && task.lacking.empty() && !std::filesystem::is_empty(folder))
        run.admit_ahead(prepare_scenario(task.scenario, call.registry),
                        folder / (task.name + ".h5"));
    }
    for (const Task& task : tasks) {
      if (!task.lacking.empty()) {
        board.skip(task.name, task.lacking);
        continue;
      }
      Scenario scenario = prepare_scenario(task.scenario, call.registry);
      const Results results =
          play(scenario, run, call.has("output") ? folder / (task.name + ".h5") : "");
      board.add(results, ranked_metric(scenario, results));
      if (!results.failures.empty()) failures += task.name + ":\n" + describe_failures(results);
    }
  });
  call.out << (board.*format)() << std::flush;
  call.err << failures;
  return failures.empty() ? success : failure;
}

}  // namespace askbench
