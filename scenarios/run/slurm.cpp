#include "scenarios/run/slurm.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <utility>

#include "analysis/shell.hpp"
#include "analysis/storage/atomic_file.hpp"
#include "scenarios/run/slurm_queue.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/math/kernels.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Such as "0-4,7,9-10".
std::string ranges_of(const std::vector<std::size_t>& indices) {
  Words ranges;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(indices[first])
                                   : fmt::format("{}-{}", indices[first], indices[last]));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

std::set<std::size_t> shards_with_work(const Results& stored, std::size_t shards) {
  const ShardAssignment assignment(stored);
  const std::vector<std::size_t> originals = stored.originals();
  std::set<std::size_t> busy;
  for (std::size_t index = 0; index < stored.cells(); ++index) {
    if (!has_values(stored.statuses[index]) &&
        originals[index / stored.trials] == index / stored.trials)
      busy.insert(assignment.shard_of(stored.cell(index), shards));
  }
  return busy;
}

/// The task script is written first, and shows whose folder it is.
void refuse_foreign_job_folder(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  if (fs::is_directory(folder)) {
    const auto has = [&](const char* name) { return fs::exists(folder / name); };
    const std::string script = PartsFolder::read(folder / "task.sh").value_or("");
    if (script.starts_with("#!/bin/sh\nexport ASKBENCH_KERNELS=") ||
        std::ranges::none_of(std::vector{"task.sh", "merge.sh", "scenario.toml", "jobs", "stuck"},
                             has))
      return;
  }
  throw InputError(fmt::format(
      "the job's files would go to {}, which is not askbench's; name another file with -o",
      folder.string()));
}

/// One stage of a submission: its files, and its calls of sbatch.
class Stage {
 public:
  Stage(const Submission& submission, const Scenario& scenario)
      : submission_(submission),
        scenario_(scenario),
        whole_run_{PartsFolder(submission.results), submission.overwrite},
        destination_(scenario.is_tuning ? whole_run_.for_tuning() : whole_run_),
        folder_(job_folder(whole_run_.parts)),
        layout_(layout_of(scenario)),
        shards_(std::min(submission.jobs, layout_.points * layout_.trials)) {}

  const PartsFolder& parts() const { return destination_.parts; }
  const Results& layout() const { return layout_; }

  std::set<std::size_t> missing_shards(const Notify& notify) const {
    const StoredInventory found = admit(scenario_, layout_, destination_);
    if (!submission_.dry_run) discard_damaged(found, notify);
    return shards_with_work(found.results, shards_);
  }

  std::string send(const std::set<std::size_t>& shards) {
    if (!submission_.dry_run) {
      parts().announce(layout_);
      fs::create_directory(folder_);
      fs::remove_all(folder_ / "stuck");
    }
    write("task.sh", task_script());
    write("merge.sh", merge_script());
    write("scenario.toml", layout_.about("scenario"));
    const std::size_t largest = largest_array(submission_.sbatch_options);
    std::map<std::size_t, std::vector<std::size_t>> arrays;
    for (const std::size_t shard : shards)
      arrays[shard / largest * largest].push_back(shard % largest);
    for (const auto& [offset, indices] : arrays) {
      sbatch({log_option("task", "-%A_%a"), "--requeue", "--signal=B:USR1@60"},
             {"--array=" + ranges_of(indices), (folder_ / "task.sh").string(),
              fmt::to_string(offset)});
    }
    const std::string waiting = fmt::format("--dependency=afterany:{}", fmt::join(job_ids(), ":"));
    sbatch({log_option("merge", "-%j")}, {waiting, (folder_ / "merge.sh").string()});
    if (submission_.dry_run) return transcript_;
    const Words ids = job_ids();
    return fmt::format(
        "Submitted {} of {} shards{} as job {}, and their merge as job {}. Logs go to {}.\n",
        shards.size(), shards_, scenario_.is_tuning ? " of the tuning" : "",
        fmt::join(std::span(ids).first(ids.size() - 1), ", "), ids.back(), folder_.string());
  }

 private:
  std::string call(Words words) const {
    if (submission_.overwrite) words.insert(words.begin() + 1, "--overwrite");
    words.insert(words.begin(), submission_.program.begin(), submission_.program.end());
    return shell_words(words);
  }

  /// Every node must use the same vector instructions, or its results would have another identity.
  /// A job inherits SLURM_CPUS_PER_TASK from whichever job submitted it. Without that, it goes by
  /// SLURM_CPUS_ON_NODE, which Slurm always sets afresh.
  static std::string preamble() {
    return fmt::format("#!/bin/sh\nexport ASKBENCH_KERNELS={}\nunset SLURM_CPUS_PER_TASK\n",
                       vector_target());
  }

  std::string task_script() const {
    Words words{"run",    (folder_ / "scenario.toml").string(),
                "-o",     whole_run_.parts.file().string(),
                "--task", PartsFolder::prefix(layout_, shards_)};
    if (scenario_.is_tuning) words.emplace_back("--tuning");
    return fmt::format("{}exec {} --shard \"$((SLURM_ARRAY_TASK_ID + $1))/{}\"\n", preamble(),
                       call(words), shards_);
  }

  std::string merge_script() const {
    const std::string merging = call({"merge", parts().file().string()});
    if (!scenario_.is_tuning) return fmt::format("{}exec {}\n", preamble(), merging);
    Words again{
        "submit", (folder_ / "scenario.toml").string(), "-o", whole_run_.parts.file().string(),
        "--jobs", fmt::to_string(submission_.jobs),     "--"};
    std::ranges::copy(submission_.sbatch_options, std::back_inserter(again));
    return fmt::format("{}{} && exec {}\n", preamble(), merging, call(again));
  }

  /// Slurm expands % in a log's path, unless that has a backslash: then it only drops backslashes.
  std::string log_option(const char* name, const char* pattern) const {
    const std::string path = (folder_ / name).string();
    if (path.find('\\') != std::string::npos)
      return "--output=" + boost::replace_all_copy(path, "\\", "\\\\") + ".log";
    return "--output=" + boost::replace_all_copy(path, "%", "%%") + pattern + ".log";
  }

  void write(const char* name, const std::string& text) {
    transcript_ += fmt::format("# {}\n{}\n", shell_words({(folder_ / name).string()}), text);
    if (!submission_.dry_run) write_atomically(folder_ / name, text);
  }

  /// The user's options may override those before them, but not those after.
  void sbatch(const Words& before, const Words& after) {
    Words command{"sbatch", "--parsable", "--job-name=askbench", "--chdir=" + folder_.string(),
                  "--open-mode=append"};
    // Job ids are those of one cluster, so the later jobs go where the first one went.
    Words same_cluster;
    if (!jobs_.empty() && !jobs_[0].cluster.empty())
      same_cluster.push_back("--clusters=" + jobs_[0].cluster);
    for (const Words* words :
         {&before, &submission_.sbatch_options, &std::as_const(same_cluster), &after})
      command.insert(command.end(), words->begin(), words->end());
    transcript_ += shell_words(command) + '\n';
    if (submission_.dry_run) {
      jobs_.push_back({fmt::format("JOB{}", jobs_.size())});
      return;
    }
    try {
      queue_job(command, whole_run_.parts, jobs_);
    } catch (const std::runtime_error&) {
      parts().tidy(layout_);
      throw;
    }
  }

  Words job_ids() const {
    Words ids;
    std::ranges::transform(jobs_, std::back_inserter(ids), &SlurmJob::id);
    return ids;
  }

  const Submission& submission_;
  const Scenario& scenario_;
  Destination whole_run_;
  Destination destination_;  ///< The same, unless this stage is the tuning.
  fs::path folder_;
  Results layout_;
  std::size_t shards_;
  std::vector<SlurmJob> jobs_;
  std::string transcript_;
};

}  // namespace

std::string submit(Scenario& scenario, Submission submission, const Notify& notify) {
  submission.sbatch_options = usable_sbatch_options(submission.sbatch_options);
  const PartsFolder parts(submission.results);
  refuse_foreign_job_folder(job_folder(parts));
  if (!submission.dry_run) refuse_while_queued(parts);
  if (needs_tuning(scenario)) {
    admit_before_tuning(scenario, {parts, submission.overwrite});
    const Scenario candidates = tuning_stage(scenario);
    Stage tuning(submission, candidates);
    if (const auto shards = tuning.missing_shards(notify); !shards.empty())
      return tuning.send(shards);
    adopt_tuning(scenario, take_inventory(tuning.parts(), tuning.layout()).results);
  }
  Stage stage(submission, scenario);
  if (const auto shards = stage.missing_shards(notify); !shards.empty()) return stage.send(shards);
  if (!submission.dry_run) merge(stage.parts(), stage.layout(), submission.overwrite, notify);
  return fmt::format("Nothing is missing from {}.\n", submission.results.string());
}

std::string meet_time_limit(const PartsFolder& parts, Shard shard, bool progressed) {
  if (progressed)
    return requeue_own_task() ? "Requeued." : "It could not be requeued; submit again.";
  const fs::path folder = job_folder(parts) / "stuck";
  fs::create_directories(folder);
  write_atomically(folder / fmt::to_string(shard.index), "");
  return "No trial finished within the time limit, so this task is not requeued. Submit again with "
         "a longer --time.";
}

std::string describe_jobs(const PartsFolder& parts) {
  std::map<std::string, std::size_t> states;
  for (const std::string& state : live_tasks(parts)) ++states[state];
  std::string text;
  for (const auto& [state, count] : states)
    text += fmt::format("Slurm tasks {}: {}.\n", state, count);
  Words stuck;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(job_folder(parts) / "stuck", absent))
    stuck.push_back(entry.path().filename().string());
  if (!stuck.empty())
    text += fmt::format(
        "In shards {}, a trial is too long for the time limit; submit again with a longer "
        "--time.\n",
        listed(stuck));
  return text;
}

}  // namespace askbench
