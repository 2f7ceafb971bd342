#pragma once

// Where the protocol's types are erased. Sweeps, storage and statistics see only what is here.

#include <memory>
#include <string_view>
#include <vector>

#include "sim/engine/schedule.hpp"
#include "sim/engine/trial.hpp"
#include "sim/protocol.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// A learner as a scenario enters it.
struct Entrant {
  const Component* learner = nullptr;
  Parameters parameters;
  std::vector<const Component*> monitors{};
  const Component* reference = nullptr;  ///< What its regret is measured against, if anything.
  /// The learner whose number of queries in each trial is its budget, if any.
  std::shared_ptr<const Entrant> matched{};
};

/// A trial that its caller steps, one move at a time. It is a `SteppedTrialOf` its protocol.
class SteppedTrial {
 public:
  SteppedTrial() = default;
  SteppedTrial(const SteppedTrial&) = delete;
  SteppedTrial& operator=(const SteppedTrial&) = delete;
  virtual ~SteppedTrial() = default;

  /// Lets time pass until a move is due, while the learner observes the answers that come. Returns
  /// false once the trial is over.
  virtual bool await_move() = 0;
  /// The present value of each series of the rules.
  virtual std::vector<double> values_so_far() const = 0;
};

template <class P>
class SteppedTrialOf : public SteppedTrial {
 public:
  // Both may be called only while a move is due. An illegal move throws, and leaves it due.
  virtual typename P::Context context() const = 0;
  virtual void play(typename P::Learner::Move move) = 0;
};

/// One trial's draw from an oracle. Every learner plays its own copy, so comparisons are paired.
class World {
 public:
  World() = default;
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  virtual ~World() = default;

  /// Plays one learner. Whatever goes wrong fails this outcome and nothing else. Thread-safe.
  virtual Outcome play(const Entrant& entrant, const Rules& rules,
                       const TrialListeners& listeners) const = 0;
  /// The same trial, but the caller makes the learner's moves. It refers to both arguments.
  virtual std::unique_ptr<SteppedTrial> start(const Entrant& entrant, const Rules& rules) const = 0;
};

/// An oracle whose parameters are checked and whose data is loaded.
class Environment {
 public:
  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  virtual ~Environment() = default;

  virtual Outline outline() const = 0;
  /// Thread-safe. The world refers to this environment.
  virtual std::unique_ptr<World> draw(const Streams& streams) const = 0;
};

/// A protocol without its types.
struct Family : FamilyDescriptor {
  std::string_view name;
  std::unique_ptr<Environment> (*prepare)(const Component& oracle, const Parameters& parameters,
                                          std::vector<Change> changes, const Inputs& inputs);

  /// The series, of those recorded, by which learners are usually ranked.
  const Series& headline(const Outline& outline, std::span<const Series> recorded) const;
  /// The usual x axis of their curves.
  std::string_view axis(const Outline& outline, std::span<const Series> recorded) const;
};

/// Says in words why a trial failed.
std::string describe_failure(const std::exception_ptr& failure);

/// What is known of a world before any trial, given the outline of each of its phases. It offers
/// only what every phase does.
Outline common_outline(std::span<const Outline> phases, std::span<const Change> changes);

}  // namespace askbench
