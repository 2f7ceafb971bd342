#include "analysis/tables/leaderboard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/statistics/paired.hpp"
#include "analysis/tables/text_table.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// Those that are not ranked come last.
double sorting_place(double rank) { return std::isnan(rank) ? HUGE_VAL : rank; }

/// The mean difference with its own 95% interval, if both learners finished every trial. The tasks
/// of a suite are fixed, so its unit is the trial even where trials cycle.
Estimate gap_between(const TrialScores& own, const TrialScores& leader) {
  if (count_unfinished(own) + count_unfinished(leader) > 0) return estimate_mean({});
  const Paired paired(scored_values(own), scored_values(leader), 0);
  Estimate gap = paired.difference;
  gap.margin = paired.margin(0.025);
  return gap;
}

double mean_queries(const Terms& terms) {
  std::vector<double> queries;
  for (std::size_t trial = 0; trial < terms.usage.size(); ++trial) {
    if (has_values(terms.statuses[trial])) queries.push_back(terms.usage[trial].queries);
  }
  return estimate_present(queries).mean;
}

}  // namespace

void Leaderboard::add(const Results& results, const Results::Metric& metric) {
  const std::vector<Standing> places = standings_at(results, metric, 0);
  std::vector<TrialScores> scores;
  scores.reserve(places.size());
  for (std::size_t learner = 0; learner < places.size(); ++learner)
    scores.push_back(final_scores(results, metric, 0, learner));
  hold_against_rivals(metric.series, scores);
  const auto best = std::ranges::min_element(
      places, {}, [](const Standing& standing) { return sorting_place(standing.rank); });
  const TrialScores leader = std::isnan(best->rank)
                                 ? TrialScores{}
                                 : scores[static_cast<std::size_t>(best - places.begin())];
  Task task{results.about("name"), metric.series.name, {}, fixed_data_note(results)};
  for (std::size_t learner = 0; learner < places.size(); ++learner) {
    const Description described = describe_scores(metric.series, scores[learner]);
    task.rows.push_back({results.learners[learner],
                         described.left_out == 0 ? described.estimate : estimate_mean({}),
                         mean_queries(Terms(results, 0, learner)),
                         count_unfinished(scores[learner]), gap_between(scores[learner], leader),
                         places[learner]});
  }
  std::ranges::stable_sort(task.rows, {},
                           [](const Row& row) { return sorting_place(row.standing.rank); });
  tasks_.push_back(std::move(task));
}

void Leaderboard::skip(const std::string& task, const std::string& reason) {
  skipped_.emplace_back(Value::Table{{"task", task}, {"reason", reason}});
}

Value::List Leaderboard::standings() const {
  std::map<std::string, std::vector<double>> ranks;
  std::map<std::string, std::size_t> firsts;
  for (const Task& task : tasks_) {
    for (const Row& row : task.rows) {
      std::vector<double>& own = ranks[row.learner];
      if (!std::isnan(row.standing.rank)) own.push_back(row.standing.rank);
      firsts[row.learner] += row.standing.rank == task.rows.front().standing.rank ? 1 : 0;
    }
  }
  Value::List records;
  for (const auto& [learner, own] : ranks) {
    records.emplace_back(Value::Table{{"learner", learner},
                                      {"mean_rank", estimate_mean(own).mean},
                                      {"first", firsts[learner]},
                                      {"tasks", own.size()}});
  }
  std::ranges::stable_sort(records, {}, [](const Value& each) {
    return std::pair(-each["tasks"].integer(), sorting_place(each["mean_rank"].real()));
  });
  return records;
}

std::string Leaderboard::table() const {
  std::string text;
  std::vector<std::string> on_fixed_data;
  for (const Task& task : tasks_) {
    std::vector<std::vector<std::string>> cells{
        {task.name, task.metric, "less the leader's", "queries"}};
    std::string remarks;
    for (const Row& row : task.rows) {
      cells.push_back({"  " + row.learner + (row.standing.remark.empty() ? "" : " *"),
                       rounded(row.value), cells.size() == 1 ? "-" : rounded(row.gap),
                       std::isnan(row.queries) ? "-" : fmt::format("{:.1f}", row.queries)});
      if (!row.standing.remark.empty())
        remarks += fmt::format("  * {}: {}.\n", row.learner, row.standing.remark);
    }
    text += aligned(cells, 1) + remarks + '\n';
    if (!task.coverage.empty()) on_fixed_data.push_back(task.name);
  }
  text += "Each ± is a 95% interval of its own, and differences are paired by trial.\n";
  if (!on_fixed_data.empty()) {
    text += fmt::format("On a fixed dataset, the intervals cover its splits, not new data: {}.\n",
                        fmt::join(on_fixed_data, "; "));
  }
  text += '\n' + aligned_records(standings());
  for (const Value& each : skipped_)
    text += fmt::format("Skipped {}: {}.\n", each["task"].text(), each["reason"].text());
  return text;
}

std::string Leaderboard::json() const {
  Value::List results;
  for (const Task& task : tasks_) {
    for (const Row& row : task.rows) {
      results.emplace_back(Value::Table{{"task", task.name},
                                        {"metric", task.metric},
                                        {"learner", row.learner},
                                        {"rank", row.standing.rank},
                                        {"mean", row.value.mean},
                                        {"margin", row.value.margin},
                                        {"less_leader", row.gap.mean},
                                        {"less_leader_margin", row.gap.margin},
                                        {"queries", row.queries},
                                        {"unfinished", row.unfinished},
                                        {"remark", row.standing.remark},
                                        {"intervals", task.coverage}});
    }
  }
  return to_json(Value::Table{
             {"standings", standings()}, {"results", results}, {"skipped", skipped_}}) +
         '\n';
}

}  // namespace askbench
