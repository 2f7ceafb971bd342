#pragma once

#include <optional>

#include "analysis/reading.hpp"

namespace askbench {

struct ComparisonOptions {
  std::string metric{};  ///< By default the headline.
  Reading reading{};
  /// The chance of any false finding: by default 5% between learners, and 1% against a baseline.
  std::optional<double> alpha{};
  /// A level, for which the queries that each learner needs are counted.
  std::optional<double> reach{};
  /// For a reading that falls between the checkpoints of the results, and of the baseline.
  Replay replay{};
  Replay baseline_replay{};
};

/// Findings, as lists of records with the same keys.
struct Comparison {
  struct Section {
    std::string key;
    std::string title;
    Value::List records{};
  };

  std::string metric;
  std::vector<Section> sections{};
  std::vector<std::string> notes{};
  bool alarming = false;  ///< Whether there is a regression, or a trial that could hide one.
};

/// Paired differences between the learners at each point, and their ranks over the points. At each
/// point the pairs come in the order (0, 1), (0, 2), (1, 2), (0, 3) and so on.
Comparison compare_learners(const Results& results, const ComparisonOptions& options);

/// Each learner against the one of the same name at the same point of an earlier file.
Comparison compare_with_baseline(const Results& results, const Results& baseline,
                                 const ComparisonOptions& options);

std::string comparison_table(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace askbench
