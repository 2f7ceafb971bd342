#pragma once

#include <string>
#include <vector>

#include "analysis/results.hpp"

namespace askbench {

/// One of several processes that share a run.
struct Shard {
  static constexpr std::size_t most = 1'000'000;

  /// From "I/N".
  static Shard parse(const std::string& text);

  std::size_t index = 0;
  std::size_t count = 1;
};

/// Deals a run's (point, trial) pairs out to shards like cards, the longest horizons first, so that
/// each gets its share of every costly point. It depends on the layout alone.
class ShardAssignment {
 public:
  explicit ShardAssignment(const Results& layout);

  std::size_t shard_of(const Cell& cell, std::size_t shards) const;

 private:
  std::size_t trials_;
  std::vector<std::size_t> ranks_;
};

}  // namespace askbench
