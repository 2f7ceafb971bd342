#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/series.hpp"

namespace askbench {

/// Lists of any length that a trial leaves, such as the items queried, by name.
using Details = std::map<std::string, std::vector<double>, std::less<>>;

/// `count` evenly spaced steps that end at `horizon`, or every step if there are fewer.
std::vector<std::size_t> spaced_steps(std::size_t horizon, std::size_t count);

/// The recorded series of one learner in one trial. What is never set stays NaN. Only the engine
/// holds it; everyone else writes through a `Recorder`.
class Record {
 public:
  Record(std::span<const Series> series, std::size_t checkpoints,
         std::span<const std::string> details = {});

  std::span<const Series> series() const { return series_; }
  /// The place of a series, or their number if it is not recorded.
  std::size_t index_of(std::string_view name) const;
  /// The checkpoint must not lie ahead.
  double& at(std::size_t series, std::size_t checkpoint);
  Details& details() { return details_; }

  std::size_t checkpoint() const { return checkpoint_; }
  void next_checkpoint() { ++checkpoint_; }

  /// Erases, from this checkpoint on, the scores that a trial would improve by not getting there.
  void forfeit(std::size_t checkpoint);
  /// Gives the checkpoints after the current one its values.
  void carry_forward();
  /// All values, as (series, checkpoint).
  std::vector<double> values() && { return std::move(values_); }

 private:
  std::span<double> row(std::size_t series) {
    return std::span(values_).subspan(series * checkpoints_, checkpoints_);
  }

  std::span<const Series> series_;
  std::size_t checkpoints_;
  std::size_t checkpoint_ = 0;
  std::vector<double> values_;
  Details details_;
};

}  // namespace askbench
