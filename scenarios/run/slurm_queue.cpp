#include "scenarios/run/slurm_queue.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstring>
#include <set>
#include <sstream>

#include "analysis/shell.hpp"
#include "analysis/storage/atomic_file.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

using Words = std::vector<std::string>;

std::string slurm_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Words words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Runs squeue, scancel or scontrol on a cluster. Variables such as SQUEUE_PARTITION would narrow
/// what they act on, and SLURM_CLUSTERS would redirect them, so those are withheld.
std::optional<std::string> call_slurm(Words command, const std::string& cluster,
                                      bool quiet = false) {
  if (!cluster.empty()) command.insert(command.begin() + 1, "--clusters=" + cluster);
  Words words{"env"};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") || name == "SLURM_CLUSTERS")
      words.insert(words.end(), {"-u", name});
  }
  if (words.size() > 1) command.insert(command.begin(), words.begin(), words.end());
  return output_of(command, quiet);
}

/// From sbatch's "ID" or "ID;CLUSTER".
SlurmJob job_named(const std::string& word) {
  const std::size_t split = word.find(';');
  return {word.substr(0, split), split == std::string::npos ? "" : word.substr(split + 1)};
}

/// The clusters that sbatch would choose from; one empty name for the local one.
Words clusters_named(const Words& options) {
  std::string list = slurm_variable("SBATCH_CLUSTERS");
  if (list.empty()) list = slurm_variable("SLURM_CLUSTERS");
  for (auto option = options.begin(); option != options.end(); ++option) {
    const std::string name = option->substr(0, option->starts_with("--") ? option->find('=') : 2);
    if (name != "-M" && name != "--clusters" && name != "--cluster") continue;
    if (name != *option) {
      list = option->substr(name == "-M" ? 2 : name.size() + 1);
    } else if (option + 1 != options.end()) {
      list = option[1];
    }
  }
  Words clusters;
  boost::split(clusters, list == "all" ? std::string() : list, boost::is_any_of(","));
  return clusters;
}

/// The number that follows a name in the output of `scontrol show config`, if it is above 0.
std::size_t configured(const std::string& text, std::string_view name, std::size_t fallback) {
  const std::size_t found = text.find(name);
  const std::size_t equals = found == std::string::npos ? found : text.find('=', found);
  const std::size_t number =
      equals == std::string::npos ? 0 : std::strtoul(&text[equals + 1], nullptr, 10);
  return number > 0 ? number : fallback;
}

}  // namespace

std::filesystem::path job_folder(const PartsFolder& parts) {
  return parts.file().string() + ".slurm";
}

Words usable_sbatch_options(const Words& options) {
  Words usable;
  for (std::string option : options) {
    if (option.starts_with("--ar") || option.starts_with("-a"))
      throw InputError("the array is askbench's to choose; give its size as --jobs");
    // Long options may be abbreviated, and short ones that take no value run together, as in -HQ.
    if (option.starts_with("--qu") && std::string_view("--quiet").starts_with(option)) continue;
    if (option.starts_with('-') && option.size() > 1) {
      const std::size_t switches = std::min(option.find_first_not_of("HOQsvW", 1), option.size());
      const auto end = option.begin() + static_cast<std::ptrdiff_t>(switches);
      option.erase(std::remove(option.begin(), end, 'Q'), end);
      if (option == "-") continue;
    }
    usable.push_back(std::move(option));
  }
  return usable;
}

std::size_t largest_array(const Words& sbatch_options) {
  constexpr std::size_t slurm_default = 1001;
  std::size_t largest = unlimited;
  for (const std::string& cluster : clusters_named(sbatch_options)) {
    const std::string text = call_slurm({"scontrol", "show", "config"}, cluster, true).value_or("");
    largest = std::min({largest, configured(text, "MaxArraySize", slurm_default),
                        configured(text, "max_array_tasks", unlimited)});
  }
  return largest;
}

void queue_job(const Words& command, const PartsFolder& parts, std::vector<SlurmJob>& jobs) {
  const auto output = output_of(command);
  const Words reply = words_in(output.value_or(""));
  const SlurmJob job = job_named(reply.empty() ? "" : reply.back());
  if (job.id.empty() || !std::ranges::all_of(job.id, boost::is_digit())) {
    Words left;
    for (const auto& [id, cluster] : jobs) {
      if (!call_slurm({"scancel", id}, cluster)) left.push_back(id);
    }
    std::string outcome = "nothing is left submitted";
    if (output) outcome = "look in squeue for any job that it queued";
    if (!left.empty()) outcome = fmt::format("cancel job {}", fmt::join(left, ", "));
    throw std::runtime_error(fmt::format("sbatch {}, so {}: {}",
                                         output ? "gave no job id" : "failed", outcome,
                                         shell_words(command)));
  }
  jobs.push_back(job);
  std::string lines;
  for (const auto& [id, cluster] : jobs)
    lines += fmt::format("{}{}{}\n", id, cluster.empty() ? "" : ";", cluster);
  write_atomically(job_folder(parts) / "jobs", lines);
}

Words live_tasks(const PartsFolder& parts) {
  if (!std::filesystem::is_directory(job_folder(parts))) return {};
  std::map<std::string, std::set<std::string>> ids_by_cluster;
  for (const std::string& word :
       words_in(PartsFolder::read(job_folder(parts) / "jobs").value_or(""))) {
    const SlurmJob job = job_named(word);
    if (job.id != slurm_variable("SLURM_JOB_ID")) ids_by_cluster[job.cluster].insert(job.id);
  }
  Words states;
  for (const auto& [cluster, ids] : ids_by_cluster) {
    std::istringstream lines(
        call_slurm({"squeue", "--noheader", "--all", "--array", "--me", "--format=%F %T"}, cluster,
                   true)
            .value_or(""));
    for (std::string line; std::getline(lines, line);) {
      if (const Words words = words_in(line); words.size() == 2 && ids.contains(words[0]))
        states.push_back(words[1]);
    }
  }
  return states;
}

void refuse_while_queued(const PartsFolder& parts) {
  if (const std::size_t live = live_tasks(parts).size(); live > 0)
    throw InputError(fmt::format("Slurm still has {} tasks for {}; wait for them, or cancel them",
                                 live, parts.name()));
}

bool requeue_own_task() {
  // Not by SLURM_JOB_ID: one task has the array's own id, which stands for every task.
  const std::string task = slurm_variable("SLURM_ARRAY_TASK_ID");
  const std::string job = task.empty() ? slurm_variable("SLURM_JOB_ID")
                                       : slurm_variable("SLURM_ARRAY_JOB_ID") + '_' + task;
  return call_slurm({"scontrol", "requeue", job}, "").has_value();
}

}  // namespace askbench
