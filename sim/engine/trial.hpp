#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/labelers.hpp"
#include "sim/engine/record.hpp"
#include "sim/random.hpp"

namespace askbench {

/// Why a trial ended. The numbers are stored in results files.
enum class Status : std::int8_t {
  missing,
  horizon,
  budget,
  done,     ///< The pool was used up, or the learner stopped where that is a fair move.
  stalled,  ///< Rounds were left, but the learner waited, or an answer never came.
  failed,
  quit,  ///< The learner stopped where that is not a fair move.
};

inline constexpr std::array<std::string_view, 7> status_names{
    "missing", "horizon", "budget", "done", "stalled", "failed", "quit"};

inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

inline bool has_values(Status status) {
  return status != Status::missing && status != Status::failed;
}

/// Whether a trial left rounds unplayed that it should have played.
inline bool forfeited(Status status) { return status == Status::stalled || status == Status::quit; }

/// The terms on which every learner at a sweep point plays.
struct Rules {
  std::size_t horizon = 0;
  Budget budget;
  /// The most queries that the horizon and the scenario's budgets allow. A learner that matches
  /// another's queries has a `budget` of its own below this.
  std::size_t affordable = 0;
  bool may_be_cut = false;  ///< Whether cost or time may run out sooner, by chance.
  Pacing pacing;
  /// Empty if the oracle answers for itself.
  std::function<std::unique_ptr<Labelers>(Clock&, const Streams&)> labelers;
  std::vector<std::size_t> steps;    ///< The checkpoints, rising to the horizon.
  std::vector<Series> series;        ///< What is recorded at each.
  std::vector<std::string> details;  ///< What is kept whole.
};

/// Those who follow a trial as it runs. Either may be empty.
struct TrialListeners {
  Clock::Listener trace{};
  /// Receives the number of steps made since it was last called, now and then. It may throw
  /// `Interrupted`.
  std::function<void(std::size_t)> progress{};
};

/// What a learner used of a trial. It is stored whatever the scenario records, because learners
/// can be compared only on equal terms.
struct Usage {
  double steps = 0;    ///< Rounds played.
  double queries = 0;  ///< Queries issued.
  double batches = 0;  ///< 0 unless queries go out in batches.
  double cost = 0;
  double time = 0;
  double waits = 0;  ///< Turns at which the learner kept a round waiting.

  /// As a row of the results file.
  using Row = std::array<double, 6>;
  static Series declaration() { return {"usage", "steps, queries, batches, cost, time, waits"}; }
};

/// How one learner fared in one trial.
struct Outcome {
  Status status = Status::missing;
  std::vector<double> values{};  ///< As (series, checkpoint); empty if the trial failed.
  Details details{};
  Usage usage{};
  std::string failure{};
};

/// The series that the engine records in every family.
const std::vector<Series>& engine_series();

/// The names of the two series that the engine keeps for a monitor.
struct MonitorSeries {
  explicit MonitorSeries(std::string monitor);

  std::string ratio;
  std::string step;
};

}  // namespace askbench
