#include "scenarios/run/slurm.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <set>
#include <sstream>

#include "analysis/shell.hpp"
#include "analysis/storage/atomic_file.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/math/kernels.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path job_folder(const PartsFolder& parts) { return parts.file().string() + ".slurm"; }

Words words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// A setting of the cluster's, such as "MaxArraySize = 1001".
std::size_t largest_array() {
  const Words words = words_in(output_of({"scontrol", "show", "config"}, true).value_or(""));
  const auto name = std::ranges::find(words, "MaxArraySize");
  return words.end() - name > 2 ? std::max(1UL, std::strtoul(name[2].c_str(), nullptr, 10)) : 1001;
}

/// The state of each task of the file's jobs that is still queued or running, but for this one.
Words live_tasks(const PartsFolder& parts) {
  const Words ours = words_in(PartsFolder::read(job_folder(parts) / "jobs").value_or(""));
  if (ours.empty()) return {};
  const Words listed = words_in(
      output_of({"squeue", "--noheader", "--array", "--me", "--format=%F %T"}, true).value_or(""));
  Words states;
  for (std::size_t i = 0; i + 1 < listed.size(); i += 2) {
    if (std::ranges::count(ours, listed[i]) > 0 && listed[i] != environment("SLURM_JOB_ID"))
      states.push_back(listed[i + 1]);
  }
  return states;
}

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

/// One stage of a submission: its files, and its calls of sbatch.
class Stage {
 public:
  Stage(const Submission& submission, const Scenario& scenario)
      : submission_(submission),
        tuning_(scenario.is_tuning),
        results_(PartsFolder(submission.results).file()),
        parts_(tuning_ ? StoredRun::tuning_file(submission.results) : submission.results),
        folder_(job_folder(PartsFolder(submission.results))),
        layout_(layout_of(scenario)),
        shards_(std::min(submission.jobs, layout_.points * layout_.trials)) {}

  const PartsFolder& parts() const { return parts_; }
  const Results& layout() const { return layout_; }

  std::set<std::size_t> missing_shards(const Notify& notify) const {
    const StoredInventory found = take_inventory(parts_, layout_, submission_.overwrite);
    if (!submission_.overwrite)
      found.refuse_loss(found.lost_from_file + found.lost_from_parts, parts_);
    if (!submission_.dry_run) discard_damaged(found, notify);
    return shards_with_work(found.results, shards_);
  }

  std::string send(const std::set<std::size_t>& shards) {
    if (!submission_.dry_run) {
      parts_.announce(layout_);
      fs::create_directory(folder_);
      fs::remove_all(folder_ / "stuck");
    }
    write("scenario.toml", layout_.about("scenario"));
    write("task.sh", task_script());
    write("merge.sh", merge_script());
    const std::size_t largest = largest_array();
    std::map<std::size_t, std::vector<std::size_t>> arrays;
    for (const std::size_t shard : shards)
      arrays[shard / largest * largest].push_back(shard % largest);
    for (const auto& [offset, indices] : arrays) {
      sbatch({log_option("task", "-%A_%a"), "--requeue", "--signal=B:USR1@60"},
             {"--array=" + ranges_of(indices), (folder_ / "task.sh").string(),
              fmt::to_string(offset)});
    }
    const std::string waiting = fmt::format("--dependency=afterany:{}", fmt::join(jobs_, ":"));
    sbatch({log_option("merge", "-%j")}, {waiting, (folder_ / "merge.sh").string()});
    if (submission_.dry_run) return transcript_;
    return fmt::format(
        "Submitted {} of {} shards{} as job {}, and their merge as job {}. Logs go to {}.\n",
        shards.size(), shards_, tuning_ ? " of the tuning" : "",
        fmt::join(std::span(jobs_).first(jobs_.size() - 1), ", "), jobs_.back(), folder_.string());
  }

 private:
  std::string call(Words words) const {
    if (submission_.overwrite) words.insert(words.begin() + 1, "--overwrite");
    words.insert(words.begin(), submission_.program.begin(), submission_.program.end());
    return shell_words(words);
  }

  /// Every node must use the same vector instructions, or its results would have another identity.
  static std::string preamble() {
    return fmt::format("#!/bin/sh\nexport ASKBENCH_KERNELS={}\n", vector_target());
  }

  std::string task_script() const {
    Words words{"run",    (folder_ / "scenario.toml").string(), "-o", results_.string(),
                "--task", PartsFolder::prefix(layout_, shards_)};
    if (tuning_) words.emplace_back("--tuning");
    return fmt::format("{}exec {} --shard \"$((SLURM_ARRAY_TASK_ID + $1))/{}\"\n", preamble(),
                       call(words), shards_);
  }

  std::string merge_script() const {
    const std::string merging = call({"merge", parts_.file().string()});
    if (!tuning_) return fmt::format("{}exec {}\n", preamble(), merging);
    Words again{"submit", (folder_ / "scenario.toml").string(), "-o", results_.string(),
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
    for (const Words* words : {&before, &submission_.sbatch_options, &after})
      command.insert(command.end(), words->begin(), words->end());
    transcript_ += shell_words(command) + '\n';
    if (submission_.dry_run) {
      jobs_.push_back(fmt::format("JOB{}", jobs_.size()));
      return;
    }
    const Words reply = words_in(output_of(command).value_or(""));
    if (reply.empty()) {
      for (const std::string& job : jobs_) output_of({"scancel", job});
      throw std::runtime_error(
          fmt::format("sbatch failed, so nothing is left submitted: {}", shell_words(command)));
    }
    jobs_.push_back(
        reply.back().substr(0, reply.back().find(';')));  // A cluster's name may follow.
    write_atomically(folder_ / "jobs", fmt::format("{}\n", fmt::join(jobs_, "\n")));
  }

  const Submission& submission_;
  bool tuning_;
  fs::path results_;
  PartsFolder parts_;
  fs::path folder_;
  Results layout_;
  std::size_t shards_;
  Words jobs_;
  std::string transcript_;
};

}  // namespace

std::string submit(Scenario& scenario, const Submission& submission, const Notify& notify) {
  for (const std::string& option : submission.sbatch_options) {
    if (option.starts_with("--array") || option.starts_with("-a"))
      throw InputError("the array is askbench's to choose; give its size as --jobs");
  }
  if (const std::size_t live = live_tasks(PartsFolder(submission.results)).size();
      live > 0 && !submission.dry_run)
    throw InputError(fmt::format("Slurm still has {} tasks for {}; wait for them, or cancel them",
                                 live, submission.results.string()));
  if (needs_tuning(scenario)) {
    Stage tuning(submission, tuning_stage(scenario));
    if (const auto shards = tuning.missing_shards(notify); !shards.empty())
      return tuning.send(shards);
    adopt_tuning(scenario,
                 take_inventory(tuning.parts(), tuning.layout(), submission.overwrite).results);
  }
  Stage stage(submission, scenario);
  if (const auto shards = stage.missing_shards(notify); !shards.empty()) return stage.send(shards);
  if (!submission.dry_run) merge(stage.parts(), stage.layout(), submission.overwrite, notify);
  return fmt::format("Nothing is missing from {}.\n", submission.results.string());
}

std::string meet_time_limit(const PartsFolder& parts, Shard shard, bool progressed) {
  if (progressed)
    return output_of({"scontrol", "requeue", environment("SLURM_JOB_ID")})
               ? "Requeued."
               : "It could not be requeued; submit again.";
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

std::size_t allotted_cpus() {
  const std::string per_task = environment("SLURM_CPUS_PER_TASK");
  return std::strtoul((per_task.empty() ? environment("SLURM_CPUS_ON_NODE") : per_task).c_str(),
                      nullptr, 10);
}

}  // namespace askbench
