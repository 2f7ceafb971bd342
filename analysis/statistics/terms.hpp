#pragma once

// The terms on which learners played: the labels, batches, cost and time that each used. A metric
// alone decides between two learners only if their terms were equal.

#include <string>
#include <vector>

#include "analysis/reading.hpp"
#include "analysis/statistics/scores.hpp"

namespace askbench {

/// What one learner used in each trial at one sweep point.
struct Terms {
  Terms(const Results& results, std::size_t point, std::size_t learner);

  std::vector<Status> statuses;
  std::vector<Usage> usage;
};

/// How two learners' terms differ, over the trials that both finished.
struct TermsGap {
  std::string text{};  ///< Such as "labels 120 against 60"; empty if the terms were equal.
  /// Positive if the first had more labels, or more of a reading's budget; negative if the second.
  double more_budget = 0;
  /// Whether the first used more labels, batches, cost or time, waited more, or may have.
  bool first_used_more = false;
  /// Whether the first took longer in results that do not say who waited.
  bool first_seems_to_wait = false;
};

/// `series` is what is compared, and `reading` where the results were read. A budget that both were
/// read at is equal terms, however they spent it.
TermsGap compare_terms(const Terms& first, const Terms& second, const Series& series,
                       const Reading& reading = {});

/// A learner's place among those at one sweep point.
struct Standing {
  double rank = std::nan("");  ///< NaN if it is not ranked.
  std::string remark{};        ///< Its unfinished trials, and how its terms differ from the usual.
};

/// Ranks learners as `rank_learners` does, within a common budget. That is the number of labels
/// that most of them used, as when they `match` one learner. A learner that used more is not
/// ranked, and neither is anyone if no two used equally many, or if the series has no direction.
std::vector<Standing> standings_at(const Results& results, const Results::Metric& metric,
                                   std::size_t point, const Reading& reading = {});

/// What intervals on these results cover, if they rest on a fixed dataset; otherwise empty.
std::string fixed_data_note(const Results& results);

}  // namespace askbench
