#pragma once

// A pass over a large pool is bound by memory, and costs little more for sixteen trials than for
// one. A job that needs a pass therefore waits while others are started, until they need it too.
// The members of such a cohort have a thread each, but take turns, and so use one CPU between them.

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>

namespace askbench {

/// The most members that a cohort has.
constexpr std::size_t largest_cohort = 16;

/// Tells the time. Tests pass their own.
using CohortClock = std::chrono::steady_clock::time_point (*)();

/// Calls `job(index)` for each index below `count`, with a cohort on each CPU. Once one has thrown,
/// no more are started. A run that is cut off loses its unfinished jobs, so members go on one by
/// one once they have been together for a minute, and for as long as the run had lasted before.
void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job,
                  CohortClock now = std::chrono::steady_clock::now);

struct SharedPass {
  /// Serves some requests at once. What a request gets must not depend on the others.
  void (*serve)(std::span<void* const> requests);
  const void* data;
  std::size_t bytes_read;  ///< A short pass is not worth waiting for.
  std::size_t bytes_held;  ///< The job's memory so far, which limits the size of its cohort.
};

/// Has this request served, with any that other jobs make for the same pass over the same data.
/// Returns how many requests shared the pass. The caller must hold nothing for which another job
/// could wait.
std::size_t share_pass(const SharedPass& pass, void* request);

/// A clock that stands still during the turns of other members, and their shares of a pass.
std::chrono::steady_clock::time_point own_time();

/// Whether a cohort started this thread, which then ends before `for_each_job` returns.
bool is_guest_thread();

}  // namespace askbench
