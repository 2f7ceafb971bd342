#pragma once

// Where the protocol's types are erased. Sweeps, storage and statistics see only what is here.

#include <memory>
#include <string_view>
#include <vector>

#include "sim/engine/schedule.hpp"
#include "sim/engine/trial.hpp"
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

/// A protocol, by name.
struct Family {
  std::string_view name;
  std::vector<Series> metrics;
  std::vector<std::string> details;  ///< What `store` may name.
  std::string_view control;          ///< A learner that should fail any bound on performance.
  /// The default hindsight reference, if its regret needs one.
  std::string_view reference;
  std::unique_ptr<Environment> (*prepare)(const Component& oracle, const Parameters& parameters,
                                          std::vector<Change> changes, const Inputs& inputs);
};

const std::vector<Family>& families();
const Family& family_of(const Component& component);

}  // namespace askbench
