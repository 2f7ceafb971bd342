#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "analysis/statistics/paired.hpp"

namespace askbench {

/// Learners ranked on each of several tasks, and by their mean rank over all.
class Leaderboard {
 public:
  /// Ranks the learners of one point by a metric. One that lacks a value in any trial comes last.
  void add(const Results& results, const Results::Metric& metric);
  void skip(const std::string& task, const std::string& reason);

  std::string table() const;
  std::string json() const;

 private:
  struct Row {
    std::string learner;
    Estimate value;
    double queries;
    std::size_t unfinished;  ///< Trials without a value.
    Paired gap;              ///< Its value less the leader's.
    double rank;
  };
  struct Task {
    std::string name;
    std::string metric;
    std::vector<Row> rows;  ///< The best first.
  };

  Value::List standings() const;

  std::vector<Task> tasks_;
  Value::List skipped_;
};

}  // namespace askbench
