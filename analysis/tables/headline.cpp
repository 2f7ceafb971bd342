#include "analysis/tables/headline.hpp"

#include <fmt/core.h>

#include "analysis/statistics/terms.hpp"

namespace askbench {
namespace {

Description final_mean(const Results& results, std::size_t learner) {
  return describe_scores(results.headline().series,
                         final_scores(results, results.headline(), 0, learner));
}

std::string lone_learner(const Results& results, std::size_t learner) {
  const Results::Metric& metric = results.headline();
  const std::string unfinished = name_unfinished(final_scores(results, metric, 0, learner));
  if (!unfinished.empty()) {
    return fmt::format("{} did not finish every trial: {}.", results.learners[learner], unfinished);
  }
  return fmt::format("{} has a mean {} of {:.4g}.", results.learners[learner], metric.series.name,
                     final_mean(results, learner).estimate.mean);
}

/// The learners that are ranked at the only point, from the best down.
std::vector<std::size_t> ranked_learners(const Value::List& ranks) {
  std::vector<std::size_t> learners;
  for (std::size_t learner = 0; learner < ranks.size(); ++learner) {
    if (ranks[learner]["points"].count() > 0) learners.push_back(learner);
  }
  std::ranges::stable_sort(learners, {},
                           [&](std::size_t each) { return ranks[each]["mean_rank"].real(); });
  return learners;
}

const Value& pair_record(const Comparison& comparison, std::size_t one, std::size_t other) {
  const auto [first, second] = std::minmax(one, other);
  return comparison.sections[0].records[second * (second - 1) / 2 + first];
}

/// What the comparison says of the best learner and the next. `verb` is for a clear lead.
std::string lead_over_next(const Results& results, const Comparison& comparison, std::size_t best,
                           std::size_t next, std::string_view verb) {
  const Value& pair = pair_record(comparison, best, next);
  const std::string& name = results.learners[best];
  const bool clear = pair["finding"].text() == name + " is better";
  const double sign = best < next ? 1 : -1;
  const double difference = sign * pair["difference"].real();
  const Description own = final_mean(results, best);
  if (std::isnan(difference) || own.left_out > 0) {
    return fmt::format("{} {} on {}, against {} ({}).", name, clear ? verb : "has no clear lead",
                       comparison.metric, results.learners[next], pair["remark"].text());
  }
  const std::array ends{sign * pair["ci_low"].real(), sign * pair["ci_high"].real()};
  return fmt::format(
      "{} {} on {}, with {:.4g} against {:.4g} for {}: a paired difference of {:.3g}{}.", name,
      clear ? verb : "has the best mean, but no clear lead,", comparison.metric, own.estimate.mean,
      final_mean(results, next).estimate.mean, results.learners[next], difference,
      std::isnan(ends[0])
          ? ""
          : fmt::format(" ({:.3g} to {:.3g})", std::ranges::min(ends), std::ranges::max(ends)));
}

std::string best_over_points(const Results& results, const Comparison& comparison) {
  const auto best =
      std::ranges::max_element(comparison.sections[1].records, {},
                               [](const Value& record) { return record["first"].count(); });
  return fmt::format("{} ranks first on {} at {} of {} points.", (*best)["learner"].text(),
                     comparison.metric, (*best)["first"].count(), results.points);
}

}  // namespace

std::string headline_of(const Results& results, const Comparison& comparison) {
  if (results.learners.size() == 1 && results.points > 1)
    return fmt::format("{} was played at {} points.", results.learners[0], results.points);
  if (results.learners.size() == 1) return lone_learner(results, 0);
  if (results.headline().series.better == Better::neither)
    return fmt::format("The learners are described by {}, and not ranked.", comparison.metric);
  const Value::List& pairs = comparison.sections[0].records;
  const auto unequal =
      std::ranges::find_if(pairs, [](const Value& pair) { return !pair["terms"].text().empty(); });
  const std::vector<std::size_t> order = ranked_learners(comparison.sections[1].records);
  if (unequal != pairs.end()) {
    std::string text = fmt::format(
        "The learners played on unequal terms, so {} alone does not decide. Between {} and {}: {}.",
        comparison.metric, (*unequal)["learner"].text(), (*unequal)["against"].text(),
        (*unequal)["terms"].text());
    if (results.points == 1 && order.size() > 1 &&
        pair_record(comparison, order[0], order[1])["terms"].text().empty())
      text +=
          " On equal terms, " + lead_over_next(results, comparison, order[0], order[1], "leads");
    return text;
  }
  if (order.empty()) return fmt::format("No trial has a value of {}.", comparison.metric);
  if (results.points > 1) return best_over_points(results, comparison);
  return order.size() == 1 ? lone_learner(results, order[0])
                           : lead_over_next(results, comparison, order[0], order[1], "wins");
}

}  // namespace askbench
