#include "cli/running.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "analysis/storage/results_file.hpp"
#include "analysis/tables/summary.hpp"
#include "cli/interruption.hpp"
#include "cli/progress_bar.hpp"
#include "scenarios/run/slurm.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

Notify notifier(const Call& call) {
  return [&err = call.err](const std::string& line) { err << line << '\n'; };
}

std::string output_of(const Call& call) {
  return call.text("output", std::filesystem::path(call.operand).stem().string() + ".h5");
}

[[noreturn]] void stop(const Call& call, StoredRun& run, int signal) {
  try {
    const std::size_t kept = run.progress().succeeded;
    run.abandon();
    if (call.has("output") || call.command == "run")
      call.err << fmt::format(
          "\nStopped, with {} new results kept. The same command goes on from there.\n", kept);
    if (signal == SIGUSR1 && call.has("task"))
      call.err << meet_time_limit(PartsFolder(output_of(call)),
                                  Shard::parse(call.text("shard", "")), kept > 0)
               << '\n';
  } catch (const std::exception& error) {
    call.err << "askbench: " << error.what() << '\n';
  }
  std::_Exit(failure);
}

ExitStatus run_shard(const Call& call) {
  const Shard shard = Shard::parse(call.text("shard", ""));
  const std::string output = output_of(call);
  ExitStatus status = success;
  supervise(call, [&](StoredRun& run) {
    Scenario scenario = scenario_of(call);
    if (call.has("tuning") && !needs_tuning(scenario))
      throw InputError("--tuning: no learner has values to `tune`");
    if (call.has("tuning")) scenario = tuning_stage(scenario);
    const std::filesystem::path path =
        call.has("tuning") ? tuning_file_of(output) : std::filesystem::path(output);
    run.tune(scenario, path, shard);
    if (call.has("task") &&
        PartsFolder::prefix(layout_of(scenario), shard.count) != call.text("task", ""))
      throw InputError(
          "the data or the program has changed since this job was submitted; submit it again");
    run.run_shard(scenario, path, shard);
    const Progress& progress = run.progress();
    call.err << fmt::format(
        "Shard {} of {}: {} computed, {} failed. `askbench merge` gathers the shards into {}.\n",
        shard.index, shard.count, progress.succeeded.load(), progress.failed.load(), path.string());
    if (progress.failed > 0) status = failure;
  });
  return status;
}

ExitStatus announce(const Call& call, const Results& results, const std::string& path,
                    const std::string& counts) {
  const std::size_t missing = results.count(Status::missing);
  call.out << summary_table(results) << std::flush;
  call.err << describe_failures(results)
           << fmt::format("\nWrote {}: {}, {} failed{}.\n", path, counts, results.failures.size(),
                          missing > 0 ? fmt::format(", {} missing", missing) : "");
  return results.failures.empty() && missing == 0 ? success : failure;
}

}  // namespace

std::vector<std::string> settings_of(const Call& call) {
  std::vector<std::string> settings(call.all("set").begin(), call.all("set").end());
  Value::List plugins;
  for (const std::string& path : call.all("plugin"))
    plugins.emplace_back(std::filesystem::absolute(path));
  if (!plugins.empty()) settings.push_back("plugins=" + to_toml(plugins));
  return settings;
}

Scenario scenario_of(const Call& call) {
  return load_scenario(call.operand, settings_of(call), call.registry);
}

Results results_at(const std::string& path) {
  if (!std::filesystem::exists(path) && std::filesystem::exists(path + ".parts"))
    throw InputError(
        fmt::format("{} is still in parts; `askbench merge` writes what they hold", path));
  return read_results(path);
}

void supervise(const Call& call, const std::function<void(StoredRun&)>& work) {
  StoredRun run(call.has("overwrite"), notifier(call));
  const Interruption interruption([&](int signal) { stop(call, run, signal); });
  with_threads(call.count("threads", allotted_cpus(), 1, 4096), [&] {
    const ProgressBar bar(run.progress());
    work(run);
  });
}

Results play(Scenario& scenario, StoredRun& run, const std::filesystem::path& path) {
  if (!path.empty()) return run.run(scenario, path);
  tune_in_memory(scenario);
  return run_in_memory(scenario, run.progress());
}

ExitStatus run_command(const Call& call) {
  if (call.has("shard")) return run_shard(call);
  if (call.has("tuning") || call.has("task"))
    throw InputError("--tuning and --task go with --shard");
  Results results;
  std::string counts;
  supervise(call, [&](StoredRun& run) {
    Scenario scenario = scenario_of(call);
    results = run.run(scenario, output_of(call));
    counts =
        fmt::format("{} computed, {} reused", run.computed(),
                    static_cast<std::size_t>(std::ranges::count_if(results.statuses, has_values)) -
                        run.computed());
  });
  return announce(call, results, output_of(call), counts);
}

ExitStatus merge_command(const Call& call) {
  const PartsFolder parts(call.operand);
  const Results results = merge(parts, parts.plan(), call.has("overwrite"), notifier(call));
  return announce(call, results, call.operand,
                  fmt::format("{} done", std::ranges::count_if(results.statuses, has_values)));
}

ExitStatus status_command(const Call& call) {
  const PartsFolder parts(call.operand);
  const PartsFolder tuning(tuning_file_of(call.operand));
  const bool early = parts.is_unused() && !tuning.is_unused();
  call.out << (early ? "Of the trials for tuning:\n" + describe_status(tuning)
                     : describe_status(parts))
           << describe_jobs(parts);
  return success;
}

ExitStatus submit_command(const Call& call) {
  if (!call.has("jobs")) throw InputError("missing --jobs N, the number of array tasks");
  const Submission submission{
      .program = call.program.empty()
                     ? std::vector{std::filesystem::read_symlink("/proc/self/exe").string()}
                     : call.program,
      .results = output_of(call),
      .jobs = call.count("jobs", 1, 1, Shard::most),
      .sbatch_options = call.passed_on,
      .overwrite = call.has("overwrite"),
      .dry_run = call.has("dry-run")};
  Scenario scenario = scenario_of(call);
  call.out << submit(scenario, submission, notifier(call));
  return success;
}

}  // namespace askbench
