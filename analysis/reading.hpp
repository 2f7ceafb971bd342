#pragma once

// Results as they stood at a budget, such as cost=250, rather than at the end of each trial.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/results.hpp"

namespace askbench {

/// Where a trial is read: at its end, or after the last step that is within a budget.
struct Reading {
  /// From "step=N", "queries=N", "cost=X" or "time=X", or from nothing.
  static Reading parse(const std::string& text);

  /// The part of a trial's usage that the budget limits. There must be an axis.
  double Usage::* amount() const;

  std::string axis{};  ///< Empty for the end.
  double limit = 0;
};

/// A trial whose budget runs out between two checkpoints.
struct Bracket {
  Cell cell;
  std::size_t within = 0;  ///< A step that is within the budget, or 0.
  std::size_t beyond = 0;  ///< A later step that is not, or one past the horizon.
};

/// A trial after the last step that is within a budget.
struct Snapshot {
  std::size_t step = 0;
  std::vector<double> values{};  ///< One for each metric of the results; none at step 0.
};

/// Plays trials again to take their snapshots. It throws an `InputError` if it cannot.
using Replay =
    std::function<std::vector<Snapshot>(const Results&, const Reading&, std::span<const Bracket>)>;

/// The results as if each trial had ended at the reading, with one checkpoint. A trial that got as
/// far has the status `budget`; one that had ended sooner keeps its own. Nothing is interpolated:
/// what the checkpoints do not give exactly is replayed, and if that cannot be done the reading is
/// refused, with the nearest ones that need no replay.
Results read_at(const Results& results, const Reading& reading, const Replay& replay = {});

}  // namespace askbench
