#pragma once

// Calls of Slurm's own commands. `FILE.slurm/jobs` lists the jobs that were last sent for a file.

#include "analysis/storage/parts_folder.hpp"

namespace askbench {

struct SlurmJob {
  std::string id;
  std::string cluster{};  ///< Empty for the local one.
};

std::filesystem::path job_folder(const PartsFolder& parts);

/// The user's options for sbatch, without those that would hide the job's id. Refuses any that
/// askbench must choose itself.
std::vector<std::string> usable_sbatch_options(const std::vector<std::string>& options);

/// The most tasks that one array may have, on the clusters that these options of sbatch name.
std::size_t largest_array(const std::vector<std::string>& sbatch_options);

/// Runs an `sbatch --parsable` command, and adds its job to a file's `jobs`. If it fails, it
/// cancels those jobs and throws.
void queue_job(const std::vector<std::string>& command, const PartsFolder& parts,
               std::vector<SlurmJob>& jobs);

/// The state of each task of the file's jobs that is still queued or running, but for this one.
std::vector<std::string> live_tasks(const PartsFolder& parts);

/// Refuses if there is any such task.
void refuse_while_queued(const PartsFolder& parts);

/// Puts the array task that this process is back in the queue, and returns whether it could.
bool requeue_own_task();

}  // namespace askbench
