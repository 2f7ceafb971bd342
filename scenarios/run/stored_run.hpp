#pragma once

#include <mutex>

#include "analysis/storage/journal.hpp"
#include "analysis/storage/merge.hpp"
#include "scenarios/run/runner.hpp"

namespace askbench {

/// Runs scenarios into files, reusing what those hold. Unless `overwrite` is set, it refuses before
/// any work if anything stored there would be lost.
class StoredRun {
 public:
  StoredRun(bool overwrite, Notify notify) : overwrite_(overwrite), notify_(std::move(notify)) {}

  /// Where the trials that tune a scenario are kept.
  static std::filesystem::path tuning_file(const std::filesystem::path& path);

  /// Gives a scenario's learners their tuned values, if they ask for any.
  void tune(Scenario& scenario, const std::filesystem::path& path);
  /// Tunes, plays what is missing, and merges it.
  Results run(Scenario& scenario, const std::filesystem::path& path);
  /// The same for one shard, which leaves its trials in parts.
  void run_shard(Scenario& scenario, const std::filesystem::path& path, Shard shard);

  /// Commits every finished trial, for a process that is about to end. Any thread may call it.
  void abandon();

  Progress& progress() { return progress_; }
  /// How many of the last scenario's results it played, and did not find stored.
  std::size_t computed() const { return computed_; }

 private:
  /// What is stored of a layout, which becomes the plan for the file.
  StoredInventory prepare(const PartsFolder& parts, const Results& layout, Shard shard) const;
  Results play(Scenario& scenario, const PartsFolder& parts, Shard shard);

  bool overwrite_;
  Notify notify_;
  Progress progress_;
  std::size_t computed_ = 0;
  std::mutex mutex_;
  Journal* journal_ = nullptr;
};

/// Counts of a run's trials, as far as it has come, with the causes of a few failures.
std::string describe_status(const PartsFolder& parts);

}  // namespace askbench
