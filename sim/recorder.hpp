#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace askbench {

/// A quantity recorded at every checkpoint: a built-in metric, or a component's own.
struct Series {
  std::string name;
  std::string help;
  bool usual = true;  ///< Whether it is recorded without being asked for.
  /// Formulas over `step` and the oracle's constants between which it lies, if they are known.
  std::string least{};
  std::string most{};

  friend bool operator==(const Series&, const Series&) = default;
};

/// Lists of any length that a trial leaves, such as the items queried, by name.
using Details = std::map<std::string, std::vector<double>, std::less<>>;

/// `count` evenly spaced steps that end at `horizon`, or every step if there are fewer.
std::vector<std::size_t> spaced_steps(std::size_t horizon, std::size_t count);

/// The recorded series of one learner in one trial. What is never set stays NaN.
class Recorder {
 public:
  Recorder(std::span<const Series> series, std::size_t checkpoints,
           std::span<const std::string> details = {});

  std::span<const Series> series() const { return series_; }

  /// Whether the scenario records this series, for those that are costly to evaluate.
  bool wants(std::string_view name) const { return index_of(name) < series_.size(); }
  /// Sets a series at the current checkpoint. One that the scenario does not record is dropped.
  void set(std::string_view name, double value) { set_at(checkpoint_, name, value); }
  /// Sets a series at an earlier checkpoint, once hindsight has told its value.
  void set_at(std::size_t checkpoint, std::string_view name, double value);

  bool keeps(std::string_view detail) const { return details_.contains(detail); }
  /// Adds a value to a detail. One that the scenario does not keep is dropped.
  void keep(std::string_view detail, double value);
  Details take_details() { return std::move(details_); }

  void next_checkpoint() { ++checkpoint_; }
  std::size_t checkpoint() const { return checkpoint_; }

  /// All values as (series, checkpoint). Checkpoints after the current one hold its values.
  std::vector<double> finish() &&;

 private:
  std::size_t index_of(std::string_view name) const;

  std::span<const Series> series_;
  std::size_t checkpoints_;
  std::size_t checkpoint_ = 0;
  std::vector<double> values_;
  Details details_;
};

}  // namespace askbench
