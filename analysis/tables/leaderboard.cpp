#include "analysis/tables/leaderboard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/tables/text_table.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The mean difference, with its own 95% interval.
Estimate estimate_of(const Paired& gap) {
  Estimate estimate = gap.difference;
  estimate.margin = gap.margin(0.025);
  return estimate;
}

}  // namespace

void Leaderboard::add(const Results& results, const Results::Metric& metric) {
  const double sign = higher_is_better(metric.series) ? -1 : 1;
  std::vector<std::vector<double>> values;
  std::vector<double> losses;
  for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
    values.push_back(read_trials(results, metric, 0, learner));
    const Estimate estimate = estimate_present(values.back());
    losses.push_back(estimate.count < results.trials ? HUGE_VAL : sign * estimate.mean);
  }
  const auto& leader =
      values[static_cast<std::size_t>(std::ranges::min_element(losses) - losses.begin())];
  const Results::Metric* queries = results.metric("queries");
  Task task{results.about("name"), metric.series.name, {}};
  for (std::size_t learner = 0; learner < values.size(); ++learner) {
    const Estimate estimate = estimate_present(values[learner]);
    task.rows.push_back(
        {results.learners[learner], estimate,
         queries != nullptr ? estimate_present(read_trials(results, *queries, 0, learner)).mean
                            : std::nan(""),
         results.trials - estimate.count,
         // The tasks of a suite are fixed, so its unit is the trial even where trials cycle.
         Paired(values[learner], leader, 0), rank_among(losses, losses[learner])});
  }
  std::ranges::stable_sort(task.rows, {}, &Row::rank);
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
      ranks[row.learner].push_back(row.rank);
      firsts[row.learner] += row.rank == task.rows.front().rank ? 1 : 0;
    }
  }
  Value::List records;
  for (const auto& [learner, own] : ranks) {
    records.emplace_back(Value::Table{{"learner", learner},
                                      {"mean_rank", estimate_mean(own).mean},
                                      {"first", firsts[learner]},
                                      {"tasks", own.size()}});
  }
  std::ranges::stable_sort(records, {}, [](const Value& each) { return each["mean_rank"].real(); });
  return records;
}

std::string Leaderboard::table() const {
  std::string text;
  for (const Task& task : tasks_) {
    std::vector<std::vector<std::string>> cells{
        {task.name, task.metric, "less the leader's", "queries"}};
    for (const Row& row : task.rows) {
      const std::string lost =
          row.unfinished > 0 ? fmt::format(" ({} trials without a value)", row.unfinished) : "";
      cells.push_back({"  " + row.learner + lost, rounded(row.value),
                       cells.size() == 1 ? "-" : rounded(estimate_of(row.gap)),
                       std::isnan(row.queries) ? "-" : fmt::format("{:.1f}", row.queries)});
    }
    text += aligned(cells, 1) + '\n';
  }
  text += "Each ± is a 95% interval of its own, and differences are paired by trial.\n\n" +
          aligned_records(standings());
  for (const Value& each : skipped_)
    text += fmt::format("Skipped {}: {}.\n", each["task"].text(), each["reason"].text());
  return text;
}

std::string Leaderboard::json() const {
  Value::List results;
  for (const Task& task : tasks_) {
    for (const Row& row : task.rows) {
      const Estimate gap = estimate_of(row.gap);
      results.emplace_back(Value::Table{{"task", task.name},
                                        {"metric", task.metric},
                                        {"learner", row.learner},
                                        {"rank", row.rank},
                                        {"mean", row.value.mean},
                                        {"margin", row.value.margin},
                                        {"less_leader", gap.mean},
                                        {"less_leader_margin", gap.margin},
                                        {"queries", row.queries},
                                        {"unfinished", row.unfinished}});
    }
  }
  return to_json(Value::Table{
             {"standings", standings()}, {"results", results}, {"skipped", skipped_}}) +
         '\n';
}

}  // namespace askbench
