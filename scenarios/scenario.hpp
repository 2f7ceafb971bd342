#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "sim/engine/world.hpp"

namespace askbench {

struct LabelerSettings;

/// One point of a sweep, ready to be played.
struct Point {
  Parameters settings;  ///< The whole scenario as it stands here, with its defaults filled in.
  std::shared_ptr<const Environment> environment;
  Outline outline;
  std::shared_ptr<const LabelerSettings> labelers;  ///< Null without `[labelers]`.
  Rules rules;
  std::vector<Entrant> entrants;
  std::vector<Claim> claims;  ///< One for each check.
};

/// A scenario that has been checked in full, with its data loaded. It refers to its registry.
struct Scenario {
  std::string name;
  std::uint64_t seed = 0;
  std::size_t trials = 0;
  const Family* family = nullptr;
  std::vector<std::string> learners;
  std::vector<SweptKey> sweep;
  Parameters whole;                ///< Its first point, with the defaults filled in, and its sweep.
  std::vector<std::string> tuned;  ///< As in its results, once it has been tuned.
  bool is_tuning = false;          ///< Whether it is the stage that tunes `whole`.
  std::shared_ptr<const Registry> registry;  ///< With its plugins.
  Value plugin_imports = Value::Table{};     ///< As `with_plugins` gives them.
  std::shared_ptr<const Inputs> inputs;
  std::vector<Point> points;

  /// What is recorded, at every point.
  const std::vector<Series>& series() const { return points.front().rules.series; }
  /// The most that any point has.
  std::size_t checkpoints() const;
  Streams streams(std::size_t trial) const;
  /// The series by which its learners are usually ranked.
  const Series& headline() const { return family->headline(points.front().outline, series()); }
};

/// Every fault that can be found without playing a trial is refused here, with an InputError.
Scenario prepare_scenario(const Value& written, const Registry& registry,
                          std::shared_ptr<const Inputs> inputs = std::make_shared<Inputs>());

/// The same from each point's resolved settings, and the sweep that gave them, if any.
Scenario assemble_scenario(std::vector<Parameters> points, const Value& sweep,
                           std::shared_ptr<const Registry> components,
                           std::shared_ptr<const Inputs> inputs);

/// The series that a learner and its monitors record, and other learners may not.
std::vector<Series> own_series(const Entrant& entrant);

/// The same as `prepare_scenario` for a scenario file or the one that a results file holds, after
/// applying each `KEY=VALUE`. A results file's own plugins are never run, and its data is accepted
/// only by its hash; see stored_scenario.cpp.
Scenario load_scenario(const std::filesystem::path& path, std::span<const std::string> settings,
                       const Registry& registry,
                       std::shared_ptr<const Inputs> inputs = std::make_shared<Inputs>());

/// The built-in learners, oracles and monitors.
Registry builtin_registry();

}  // namespace askbench
