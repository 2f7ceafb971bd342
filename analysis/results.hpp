#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/engine/trial.hpp"

namespace askbench {

/// One learner in one trial at one sweep point.
struct Cell {
  std::size_t point = 0;
  std::size_t learner = 0;
  std::size_t trial = 0;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

/// A key of the sweep, with its value at each point.
struct SweptKey {
  std::string key;
  std::vector<Value> values;
};

/// Copies a curve to one that may have more checkpoints, which repeat the last. A point whose
/// horizon is shorter than `record` has fewer checkpoints than the others.
template <class From, class To>
void fill_padded(const From& from, std::span<To> to) {
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i] = static_cast<To>(from[std::min(i, from.size() - 1)]);
}

/// What a results file holds. The values themselves may be on disk, so that results can be larger
/// than memory; they are read fastest in order of cell, and from one thread at a time.
struct Results {
  /// Each cell takes some memory for its status and its place.
  static constexpr std::size_t most_cells = 100'000'000;
  static constexpr double most_bytes = 1e12;

  /// A row of values for each cell.
  struct Metric {
    Series series;
    std::size_t width = 0;
    /// The learners that record it, if not all do.
    std::vector<std::int64_t> owners{};
    /// A cell's row, valid until the next call.
    std::function<std::span<const double>(const Cell&)> row{};

    bool recorded_by(std::size_t learner) const {
      return owners.empty() || std::ranges::count(owners, static_cast<std::int64_t>(learner)) > 0;
    }
  };

  /// Texts that say what was run and by what, such as `name`, `scenario` and `version`.
  std::map<std::string, std::string> provenance;

  std::size_t points = 0;
  std::vector<std::string> learners;
  std::size_t trials = 0;
  std::size_t checkpoints = 0;

  std::vector<SweptKey> sweep;
  std::vector<std::int64_t> steps;  ///< (point, checkpoint)
  /// (point, learner): a hash of all that decides the values.
  std::vector<std::string> identities;
  /// (point, learner): the parameters that tuning chose, as TOML. Empty if no learner was tuned.
  std::vector<std::string> tuned;
  /// (point): over how many tasks its trials cycle. Empty if none do.
  std::vector<std::int64_t> tasks;
  std::vector<Metric> metrics;   ///< A row has a value for each checkpoint.
  std::vector<Metric> details;   ///< A row is a list, filled up with NaN.
  std::vector<Status> statuses;  ///< (point, learner, trial)
  std::vector<double> seconds;   ///< (point, learner, trial), by the wall clock.
  std::map<Cell, std::string> failures;

  std::size_t groups() const { return points * learners.size(); }
  std::size_t cells() const { return groups() * trials; }
  /// The trials of one learner at one point are a group.
  std::size_t group(const Cell& cell) const { return cell.point * learners.size() + cell.learner; }
  std::size_t index(const Cell& cell) const { return group(cell) * trials + cell.trial; }
  Cell cell(std::size_t index) const {
    return {index / trials / learners.size(), index / trials % learners.size(), index % trials};
  }
  Status status(const Cell& cell) const { return statuses[index(cell)]; }
  std::size_t count(Status status) const {
    return static_cast<std::size_t>(std::ranges::count(statuses, status));
  }
  std::span<const std::int64_t> steps_at(std::size_t point) const {
    return std::span(steps).subspan(point * checkpoints, checkpoints);
  }
  /// A text of the provenance; empty if there is none.
  std::string about(const std::string& name) const {
    const auto found = provenance.find(name);
    return found == provenance.end() ? "" : found->second;
  }

  /// The metric of this name, or null.
  const Metric* metric(std::string_view name) const;
  /// The detail of this name, or null.
  const Metric* detail(std::string_view name) const;
  /// What a trial that has values used. Results of format 1 tell only what their metrics do; the
  /// rest is NaN.
  Usage usage(const Cell& cell) const;
  /// The metric of this name, but an unknown name is refused at `blamed`.
  const Metric& require_metric(std::string_view name, const Value& blamed = {}) const;
  std::size_t require_learner(std::string_view name, const Value& blamed = {}) const;
  /// The metric by which the learners of its family are usually ranked.
  const Metric& headline() const;
  /// For each group, the first that has the same identity, and so the same values.
  std::vector<std::size_t> originals() const;
  /// The swept keys' values at a point, such as "horizon=100, oracle.noise=0.5".
  std::string describe_point(std::size_t point) const;
};

/// Refuses, at `blamed`, a series that does not declare which way is better.
bool higher_is_better(const Series& series, const Value& blamed = {});

/// A metric's last value in each trial of a group, as it was recorded; NaN where there is none. To
/// judge a learner, use `final_scores`, which knows what an unfinished trial's value is worth.
std::vector<double> read_trials(const Results& results, const Results::Metric& metric,
                                std::size_t point, std::size_t learner);

}  // namespace askbench
