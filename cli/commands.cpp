#include <fmt/core.h>

#include "cli/drawing.hpp"
#include "cli/judging.hpp"
#include "cli/ranking.hpp"
#include "cli/running.hpp"
#include "cli/summarising.hpp"
#include "scenarios/build_info.hpp"
#include "scenarios/catalogue.hpp"
#include "scenarios/parse/plugins.hpp"
#include "scenarios/parse/sweep.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

ExitStatus trace(const Call& call) {
  Scenario scenario = scenario_of(call);
  tune_in_memory(scenario);
  if (!call.has("learner") && scenario.learners.size() > 1) {
    throw InputError("the scenario has several learners; choose one with --learner NAME");
  }
  const Outcome outcome = trace_trial(
      scenario, call.count("point", 0, 0, most_sweep_points),
      call.text("learner", scenario.learners[0]), call.count("trial", 0, 0, 100'000'000),
      [&](const Value& event) { call.out << to_json(event) << '\n'; });
  if (outcome.status == Status::failed)
    throw std::runtime_error("the trial failed: " + outcome.failure);
  return success;
}

/// With the plugins that the call names.
std::shared_ptr<const Registry> registry_of(const Call& call) {
  const auto plugins = call.all("plugin");
  return with_plugins(call.registry,
                      Value::Table{{"plugins", Value::List(plugins.begin(), plugins.end())}});
}

ExitStatus list(const Call& call) {
  const auto registry = registry_of(call);
  if (call.has("markdown")) {
    if (!call.operand.empty())
      throw InputError("--markdown describes everything, and takes no NAME");
    call.out << reference_page(*registry);
  } else if (call.operand.empty()) {
    call.out << list_components(*registry);
  } else {
    call.out << describe_component(*registry, call.operand);
  }
  return success;
}

ExitStatus validate(const Call& call) {
  call.out << describe_scenario(scenario_of(call));
  return success;
}

ExitStatus init(const Call& call) {
  const auto registry = registry_of(call);
  Choices<std::string_view> starters;
  for (const auto& family : registry->families()) {
    if (!family->starter.empty()) starters.emplace_back(family->name, family->starter);
  }
  call.out << choose(starters, "family", call.operand);
  return success;
}

/// The names of the built-in suites, without their development twins.
std::string standard_suites() {
  std::vector<std::string> names;
  for (const auto& [name, text] : suites()) {
    if (!name.ends_with("-development")) names.emplace_back(name);
  }
  return listed(names);
}

}  // namespace

const std::vector<Command>& commands() {
  constexpr Option set{"set", "KEY=VALUE",
                       "change a setting, such as learner.oful.radius=0.1; may be repeated", true};
  constexpr Option plugin{"plugin", "FILE",
                          "run this in place of the scenario's plugins; those that a results file "
                          "lists are never run; may be repeated",
                          true};
  constexpr Option find_data{"set", "KEY=FILE",
                             "where a data file now is, for whatever plays a trial again, "
                             "such as oracle.data.path=a.csv; may be repeated",
                             true};
  constexpr Option output{"output,o", "FILE",
                          "the results file, whose matching trials are reused; by default the "
                          "scenario's file name with .h5, in this folder"};
  constexpr Option threads{"threads", "N", "by default, every CPU allotted"};
  constexpr Option overwrite{"overwrite", "", "allow results stored in the file to be dropped"};
  constexpr Option at{"at", "AXIS=LIMIT",
                      "read every trial at step=N, queries=N, cost=X or time=X"};
  static const std::string ranks = fmt::format(
      "Rank learners on a suite of standard tasks: {}, or a .toml file.", standard_suites());
  static const std::vector<Command> all{
      {"run",
       "SCENARIO",
       "Play a scenario, write its results to HDF5 and print their summary.",
       {output,
        set,
        plugin,
        threads,
        overwrite,
        {"shard", "I/N", "play only share I of N, counted from 0, and leave it for `merge`"},
        {"tuning", "", "with --shard, play that share of the tuning trials instead"},
        {"task", "PLAN",
         "for the scripts that `submit` writes: check the plan, and requeue on SIGUSR1"}},
       run_command},
      {"trace",
       "SCENARIO",
       "Print the events of one trial, as a JSON object each.",
       {{"learner", "NAME", "the learner to follow"},
        {"trial", "N", "the trial, from 0 (default 0)"},
        {"point", "N", "the point of the sweep, from 0 (default 0)"},
        set,
        plugin},
       trace},
      {"check",
       "SCENARIO",
       "Judge the claims of a scenario, or of a stored results file.",
       {{"format", "FORMAT", "table (default) or json"},
        {"junit", "FILE", "also write the verdicts as JUnit XML"},
        {"output,o", "FILE", "store the results there, and reuse them; by default none are kept"},
        set,
        plugin,
        threads,
        overwrite},
       check_command},
      {"conform",
       "SCENARIO",
       "Try a scenario's learners on what every learner must do.",
       {{"learner", "NAME", "only this one"}, set, plugin},
       conform_command},
      {"leaderboard",
       "SUITE",
       ranks,
       {{"learner", "TYPE", "enter this learner too; may be repeated", true},
        {"plugin", "FILE", "where it is defined; may be repeated", true},
        {"format", "FORMAT", "table (default) or json"},
        {"output,o", "FOLDER",
         "store each task's results there, and reuse them; by default none are kept"},
        set,
        threads,
        overwrite},
       leaderboard_command},
      {"summary",
       "FILE",
       "Print each learner's final means, with 95% intervals.",
       {{"format", "FORMAT", "table (default), csv, json or latex"}, at, find_data, plugin},
       summary_command},
      {"compare",
       "FILE",
       "Compare the learners in pairs, or each with an earlier file.",
       {{"baseline", "FILE", "earlier results; a significant regression gives exit status 1"},
        {"metric", "NAME", "by default the family's main one"},
        at,
        {"reach", "LEVEL", "also count the queries that each learner needs to get there"},
        {"alpha", "CHANCE", "of any false finding; by default 0.05, or 0.01 with a baseline"},
        {"format", "FORMAT", "table (default) or json"},
        find_data,
        plugin},
       compare_command},
      {"report",
       "FILE",
       "Write one HTML page with the findings and their figures.",
       {{"output,o", "PAGE", "by default the file's name with .html, in this folder"},
        find_data,
        plugin},
       report_command},
      {"plot",
       "FILE",
       "Draw one figure.",
       {{"output,o", "FIGURE",
         "an .svg, .pdf or .png; by default the file's name with .svg, in this folder"},
        {"kind", "KIND", "curve (default), bound, map or timeline"},
        {"metric", "NAME", "by default the family's main one"},
        {"x", "AXIS", "step, queries, time, cost or a swept key"},
        {"log", "AXES", "x, y or xy"},
        {"learner", "NAME", "only this one; may be repeated", true},
        {"point", "N", "the point of the sweep, from 0 (default 0)"},
        {"trial", "N", "the trial of a map or timeline, from 0 (default 0)"},
        {"check", "N", "the check of a bound, from 0 (default 0)"},
        {"width", "PIXELS", "from 200"},
        {"height", "PIXELS", "from 200"},
        find_data,
        plugin},
       plot_command},
      {"export",
       "FILE",
       "Print every recorded value as tidy CSV.",
       {{"metric", "NAME", "only this metric; may be repeated", true},
        {"final", "", "only the last step"}},
       export_command},
      {"submit",
       "SCENARIO",
       "Send what is missing of a run to Slurm, as a job array and a merge.",
       {output,
        {"jobs", "N", "how many array tasks share the run"},
        set,
        plugin,
        overwrite,
        {"dry-run", "", "print the scripts and commands, and send nothing"}},
       submit_command,
       "SBATCH_OPTIONS"},
      {"status",
       "FILE",
       "Count the trials that are done, running, failed and missing.",
       {},
       status_command},
      {"merge",
       "FILE",
       "Gather a run's finished parts into its results file.",
       {overwrite},
       merge_command},
      {"list",
       "[NAME]",
       "List the oracles, learners, monitors and checks, or describe one.",
       {{"markdown", "", "describe them all, as a Markdown page"},
        {"plugin", "FILE", "include what it adds; may be repeated", true}},
       list},
      {"validate",
       "SCENARIO",
       "Check a scenario and its data, and say what was understood.",
       {set, plugin},
       validate},
      {"init",
       "FAMILY",
       "Print a family's starter scenario, which needs no data file.",
       {{"plugin", "FILE", "where the family is defined, if it is not built in", true}},
       init}};
  return all;
}

}  // namespace askbench
