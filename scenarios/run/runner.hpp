#pragma once

#include <atomic>
#include <functional>

#include "analysis/storage/shard.hpp"
#include "scenarios/scenario.hpp"

namespace askbench {

/// How far a run has come. Any thread may read it.
struct Progress {
  std::atomic<std::uint64_t> done = 0;  ///< In steps.
  std::atomic<std::uint64_t> total = 0;
  std::atomic<std::uint64_t> succeeded = 0;  ///< This and `failed` count one learner's trials.
  std::atomic<std::uint64_t> failed = 0;
  std::atomic<bool> stop = false;  ///< Once it is set, the run throws `Interrupted`.
};

/// The scenario's results, with every trial still missing and no values.
Results layout_of(const Scenario& scenario);

/// Receives each outcome and its wall-clock seconds, from several threads at once.
using OutcomeSink = std::function<void(const Cell&, const Outcome&, double)>;

/// Plays, in parallel, those of a shard's cells that have no values in `stored`. Of cells with one
/// identity it plays only the first. The values do not depend on the number of threads.
void play_missing(const Scenario& scenario, const Results& stored, Shard shard, Progress& progress,
                  const OutcomeSink& sink);

/// Plays a whole scenario, once it is tuned, into results that are held in memory.
Results run_in_memory(const Scenario& scenario, Progress& progress);

/// Plays one learner in one trial exactly as a run does, and hands each event to `listener`.
Outcome trace_trial(const Scenario& scenario, std::size_t point, const std::string& learner,
                    std::size_t trial, const Clock::Listener& listener);

}  // namespace askbench
