#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/labelers.hpp"
#include "sim/random.hpp"
#include "sim/recorder.hpp"
#include "sim/settings/value.hpp"

namespace askbench {

/// Why a trial ended. The numbers are stored in results files.
enum class Status : std::int8_t { missing, horizon, budget, done, stalled, failed };

inline constexpr std::array<std::string_view, 6> status_names{"missing", "horizon", "budget",
                                                              "done",    "stalled", "failed"};

inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

inline bool has_values(Status status) {
  return status != Status::missing && status != Status::failed;
}

/// The terms on which every learner at a sweep point plays.
struct Rules {
  std::size_t horizon = 0;
  Budget budget;
  std::size_t affordable = 0;  ///< The most queries that the horizon, cost and time allow.
  bool may_be_cut = false;     ///< Whether cost or time may run out sooner, by chance.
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

/// How one learner fared in one trial.
struct Outcome {
  Status status = Status::missing;
  std::vector<double> values{};  ///< As (series, checkpoint); empty if the trial failed.
  Details details{};
  std::string failure{};
};

/// The series that the engine records in every family.
inline std::vector<Series> engine_series() {
  return {{"queries", "queries answered or given up", true, "0", "step"},
          {"time", "simulated time"},
          {"cost", "price of the queries issued"},
          {"label_error", "share of the answers that differ from the oracle's own", true, "0", "1"},
          {"issued", "queries issued", false},
          {"delivered", "answers that reached the learner", false, "0", "step"},
          {"lost", "queries given up; at the end, all that got no answer", false}};
}

/// The names of the two series that the engine keeps for a monitor.
struct MonitorSeries {
  explicit MonitorSeries(std::string monitor) : ratio(std::move(monitor)) {
    for (char& letter : ratio) letter = letter == '-' ? '_' : letter;
    step = ratio + "_step";
  }

  std::string ratio;
  std::string step;
};

}  // namespace askbench
