#pragma once

#include <mutex>

#include "analysis/storage/heartbeat.hpp"
#include "analysis/storage/journal.hpp"
#include "analysis/storage/merge.hpp"
#include "scenarios/run/admission.hpp"
#include "scenarios/run/runner.hpp"

namespace askbench {

/// Runs scenarios into files, reusing what those hold. A run that would lose anything there is
/// refused before it plays; `overwrite` allows only askbench's own results to be dropped.
class StoredRun {
 public:
  StoredRun(bool overwrite, Notify notify) : overwrite_(overwrite), notify_(std::move(notify)) {}

  /// Refuses now what `run` would, for a caller that has other scenarios to play first.
  void admit_ahead(const Scenario& scenario, const std::filesystem::path& path) const;
  /// Gives a scenario's learners their tuned values, if they ask for any.
  void tune(Scenario& scenario, const std::filesystem::path& path, Shard shard = {});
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
  /// Claims the file, makes the layout its plan, and returns what is stored of that.
  Results claim(const Scenario& scenario, const Results& layout, const Destination& destination);
  /// Plays what is missing, and calls `finish` while the file is still claimed.
  void play(const Scenario& scenario, const Results& layout, const Destination& destination,
            const std::function<void()>& finish);

  bool overwrite_;
  Notify notify_;
  Progress progress_;
  std::size_t computed_ = 0;
  std::mutex mutex_;  ///< Keeps the next two alive for `abandon`.
  std::unique_ptr<Heartbeat> heartbeat_;
  std::unique_ptr<Journal> journal_;
};

/// Counts of a run's trials, as far as it has come, with the causes of a few failures.
std::string describe_status(const PartsFolder& parts);

}  // namespace askbench
