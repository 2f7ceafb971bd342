#pragma once

// `FILE.slurm/` holds a submission's frozen scenario, its scripts, its job ids and its logs.

#include "scenarios/run/allotted_cpus.hpp"
#include "scenarios/run/stored_run.hpp"

namespace askbench {

struct Submission {
  std::vector<std::string> program;  ///< The words with which the jobs start askbench.
  std::filesystem::path results;
  std::size_t jobs = 1;
  std::vector<std::string> sbatch_options{};
  bool overwrite = false;
  bool dry_run = false;
};

/// Submits job arrays for the shards that have trials to play, and a merge that waits for them. If
/// the scenario has yet to be tuned, that goes first, and its merge submits the rest.
/// Returns what it did or, in a dry run, the scripts and commands.
std::string submit(Scenario& scenario, Submission submission, const Notify& notify);

/// For a task that has been warned of its time limit, and has committed its trials: has it requeued
/// if it finished any, and otherwise leaves a note for `status`. Returns what it did.
std::string meet_time_limit(const PartsFolder& parts, Shard shard, bool progressed);

/// Lines on the file's jobs that Slurm still has, and on shards that made no progress in their
/// time.
std::string describe_jobs(const PartsFolder& parts);

}  // namespace askbench
