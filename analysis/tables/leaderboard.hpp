#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/terms.hpp"

namespace askbench {

/// Learners ranked on each of several tasks, and by their mean rank over all.
class Leaderboard {
 public:
  /// Ranks the learners of one point by a metric, as `standings_at` does.
  void add(const Results& results, const Results::Metric& metric);
  void skip(const std::string& task, const std::string& reason);

  std::string table() const;
  std::string json() const;

 private:
  struct Row {
    std::string learner;
    Estimate value;  ///< Of no trials, if any are unfinished and have no value.
    double queries;
    std::size_t unfinished;
    Estimate gap;  ///< Its value less the leader's, trial by trial.
    Standing standing;
  };
  struct Task {
    std::string name;
    std::string metric;
    std::vector<Row> rows;  ///< The best first, and then those that are not ranked.
    std::string coverage;   ///< What the intervals cover, if the data is fixed.
  };

  Value::List standings() const;

  std::vector<Task> tasks_;
  Value::List skipped_;
};

}  // namespace askbench
