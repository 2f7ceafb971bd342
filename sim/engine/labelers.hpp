#pragma once

// What the trial loop knows of those who answer its queries. Nothing here depends on the protocol.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "sim/engine/clock.hpp"
#include "sim/roles.hpp"

namespace askbench {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// What a trial may spend, besides its horizon.
struct Budget {
  std::size_t queries = unlimited;
  double cost = std::numeric_limits<double>::infinity();
  double time = std::numeric_limits<double>::infinity();

  /// Whether an amount is within a limit. Three prices of 0.1 fit 0.3, however their sum rounds.
  static bool within(double amount, double limit) { return amount <= padded(limit); }
  static double padded(double limit) { return limit * (1 + 1e-10); }
};

/// When the learner gets a turn, and when it hears of an answer.
struct Pacing {
  std::size_t in_flight = 1;  ///< The most queries that may be with the labelers.
  /// Whether that many are all chosen before any answer, and all answered before any more.
  bool batched = false;
  double arrival_rate = 0;  ///< Unless 0, rounds come as a Poisson process.
  double update_delay = 0;  ///< From an answer's return until the learner observes it.
};

/// What the labelers make of a query.
struct Reply {
  std::uint32_t slot = 0;
  std::optional<double> answer{};  ///< Nothing, if they gave it up.
  bool dropped =
      false;  ///< Whether it was lost and nobody noticed, so that the learner is not told.
};

/// Those who carry queries to the oracle and answers back. They are built for one trial, and put
/// `Cue::work` events on its clock.
class Labelers : public Reporter {
 public:
  /// Whether questions must carry their margin, which can be costly to find.
  virtual bool need_margins() const = 0;
  /// Whether the cost budget covers another query, whoever takes it.
  virtual bool can_pay() const = 0;
  /// What has been spent or is sure to be.
  virtual double cost() const = 0;
  /// Takes on a query. No two in flight have the same slot.
  virtual void submit(std::uint32_t slot, Ticket ticket, const Question& question) = 0;
  /// Handles one of their own events. Each query has one reply, given time.
  virtual std::optional<Reply> resume(std::uint32_t note) = 0;
};

}  // namespace askbench
