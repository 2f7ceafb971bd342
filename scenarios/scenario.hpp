#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "sim/world.hpp"

namespace askbench {

struct Staff;

/// One point of a sweep, ready to be played.
struct Point {
  Parameters settings;  ///< The whole scenario as it stands here, with its defaults filled in.
  std::unique_ptr<Environment> environment;
  Outline outline;
  std::shared_ptr<const Staff> staff;  ///< Null without `[labelers]`.
  Rules rules;
  std::vector<Entrant> entrants;
};

/// A scenario that has been checked in full, with its data loaded. It refers to its registry.
struct Scenario {
  std::string name;
  std::uint64_t seed = 0;
  std::size_t trials = 0;
  const Family* family = nullptr;
  std::vector<std::string> learners;
  std::vector<SweptKey> sweep;
  std::string text;  ///< As TOML, with the defaults filled in.
  std::unique_ptr<Inputs> inputs = std::make_unique<Inputs>();
  std::vector<Point> points;

  /// What is recorded, at every point.
  const std::vector<Series>& series() const { return points.front().rules.series; }
  /// The most that any point has.
  std::size_t checkpoints() const;
};

/// Every fault that can be found without playing a trial is refused here, with an InputError.
Scenario prepare_scenario(const Value& written, const Registry& registry);

/// The same for a file, after applying each `KEY=VALUE`.
Scenario load_scenario(const std::filesystem::path& path, std::span<const std::string> settings,
                       const Registry& registry);

/// The built-in learners, oracles and monitors.
Registry builtin_registry();

}  // namespace askbench
