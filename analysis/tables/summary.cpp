#include "analysis/tables/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics/statistics.hpp"
#include "analysis/tables/latex.hpp"
#include "analysis/tables/text_table.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// All the trials of one learner at one point.
struct Group {
  std::size_t point;
  std::size_t learner;
  std::array<std::size_t, status_names.size()> endings{};
  std::vector<Estimate> estimates{};  ///< One for each metric.

  std::size_t ended(Status status) const { return endings.at(static_cast<std::size_t>(status)); }
};

Group summarise(const Results& results, std::size_t point, std::size_t learner,
                const Reading& reading) {
  Group group{point, learner};
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    ++group.endings.at(
        static_cast<std::size_t>(results.statuses[results.index({point, learner, trial})]));
  }
  for (const Results::Metric& metric : results.metrics) {
    group.estimates.push_back(
        estimate_present(read_trials(results, metric, point, learner, reading)));
  }
  return group;
}

std::vector<Group> summarise(const Results& results, const Reading& reading) {
  std::vector<Group> groups;
  for (std::size_t point = 0; point < results.points; ++point) {
    for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
      groups.push_back(summarise(results, point, learner, reading));
    }
  }
  return groups;
}

std::string endings_of(const Group& group) {
  std::vector<std::string> counts;
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    if (const std::size_t count = group.endings.at(status); count > 0) {
      counts.push_back(fmt::format("{} {}", count, status_names.at(status)));
    }
  }
  return fmt::to_string(fmt::join(counts, ", "));
}

/// Without labelers, time stands still and cost counts queries. Those columns would say nothing.
bool worth_showing(const Results& results, std::span<const Group> groups, std::size_t metric) {
  const Results::Metric* queries = results.metric("queries");
  const std::string& name = results.metrics[metric].series.name;
  if (queries == nullptr || (name != "cost" && name != "time" && name != "label_error"))
    return true;
  return std::ranges::any_of(groups, [&](const Group& group) {
    const double dull =
        name == "cost"
            ? group.estimates[static_cast<std::size_t>(queries - results.metrics.data())].mean
            : 0;
    return group.estimates[metric].count > 0 && group.estimates[metric].mean != dull;
  });
}

Value::List records(const Results& results, const Reading& reading) {
  Value::List list;
  for (const Group& group : summarise(results, reading)) {
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      const Estimate& estimate = group.estimates[metric];
      Value::Table record{{"point", group.point}};
      for (const auto& [key, values] : results.sweep) record.emplace_back(key, values[group.point]);
      record.insert(record.end(),
                    {{"learner", results.learners[group.learner]},
                     {"metric", results.metrics[metric].series.name},
                     reading.axis.empty()
                         ? Value::Table::value_type{"step", results.steps_at(group.point).back()}
                         : Value::Table::value_type{"at_" + reading.axis, reading.limit},
                     {"mean", estimate.mean},
                     {"ci_low", estimate.mean - estimate.margin},
                     {"ci_high", estimate.mean + estimate.margin},
                     {"sd", estimate.deviation},
                     {"trials", estimate.count},
                     {"failed", group.ended(Status::failed)},
                     {"missing", group.ended(Status::missing)}});
      if (!results.tuned.empty())
        record.emplace_back("tuned", results.tuned[results.group({group.point, group.learner})]);
      if (const auto caveat = results.provenance.find("caveat");
          caveat != results.provenance.end()) {
        record.emplace_back(*caveat);
      }
      list.emplace_back(std::move(record));
    }
  }
  return list;
}

std::size_t label_columns(const Results& results) {
  return results.sweep.size() + (results.tuned.empty() ? 1 : 2);
}

std::string title_of(const Results& results, const Reading& reading) {
  return fmt::format(
      "{}: {}{}", results.about("name"),
      reading.axis.empty()
          ? "final values"
          : fmt::format("last values with {} at most {}", reading.axis, reading.limit),
      results.trials == 1 ? " of one trial"
                          : fmt::format(", mean ± 95% interval over {} trials", results.trials));
}

std::vector<std::string> notes_of(const Results& results) {
  std::vector<std::string> notes;
  if (!results.about("reference").empty())
    notes.push_back(fmt::format("Regret is measured against {}.", results.about("reference")));
  if (!results.about("caveat").empty())
    notes.push_back(fmt::format("These results are {}.", results.about("caveat")));
  return notes;
}

}  // namespace

std::vector<std::vector<std::string>> summary_rows(const Results& results, const Reading& reading) {
  const std::vector<Group> groups = summarise(results, reading);
  std::vector<std::vector<std::string>> rows(1);
  for (const SweptKey& swept : results.sweep) rows[0].push_back(swept.key);
  rows[0].emplace_back("learner");
  if (!results.tuned.empty()) rows[0].emplace_back("tuned");
  std::vector<std::size_t> shown;
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    if (!worth_showing(results, groups, metric)) continue;
    shown.push_back(metric);
    rows[0].push_back(results.metrics[metric].series.name);
  }
  rows[0].emplace_back("trials ended");
  for (const Group& group : groups) {
    auto& row = rows.emplace_back();
    for (const SweptKey& swept : results.sweep) row.push_back(to_label(swept.values[group.point]));
    row.push_back(results.learners[group.learner]);
    if (!results.tuned.empty())
      row.push_back(results.tuned[results.group({group.point, group.learner})]);
    const std::size_t played =
        results.trials - group.ended(Status::failed) - group.ended(Status::missing);
    for (const std::size_t metric : shown) {
      const Estimate& estimate = group.estimates[metric];
      const bool partial = estimate.count > 0 && estimate.count < played;
      row.push_back(rounded(estimate) +
                    (partial ? fmt::format(" (in {} trials)", estimate.count) : ""));
    }
    row.push_back(endings_of(group));
  }
  return rows;
}

std::string summary_table(const Results& results, const Reading& reading) {
  std::string text = fmt::format("{}\n\n{}", title_of(results, reading),
                                 aligned(summary_rows(results, reading), label_columns(results)));
  for (const std::string& note : notes_of(results)) text += fmt::format("\n{}\n", note);
  return text;
}

std::string summary_latex(const Results& results, const Reading& reading) {
  std::vector<std::string> notes = notes_of(results);
  notes.insert(notes.begin(), title_of(results, reading));
  return latex_table(summary_rows(results, reading), label_columns(results), notes);
}

std::string summary_csv(const Results& results, const Reading& reading) {
  std::string text;
  for (const Value& record : records(results, reading)) {
    Value::List keys;
    Value::List cells;
    for (const auto& [key, cell] : record.table()) {
      keys.emplace_back(key);
      cells.push_back(cell);
    }
    text += (text.empty() ? csv_line(keys) : "") + csv_line(cells);
  }
  return text;
}

std::string summary_json(const Results& results, const Reading& reading) {
  return to_json(records(results, reading), true) + "\n";
}

std::string describe_failures(const Results& results) {
  constexpr std::size_t most_shown = 5;
  std::string text;
  std::size_t shown = 0;
  for (const auto& [cell, message] : results.failures) {
    if (shown++ == most_shown) {
      return text + fmt::format("and {} more; the file's failures group has them all\n",
                                results.failures.size() - most_shown);
    }
    text +=
        fmt::format("{} failed in trial {}{}: {}\n", results.learners.at(cell.learner), cell.trial,
                    results.points > 1 ? fmt::format(" of point {}", cell.point) : "", message);
  }
  return text;
}

}  // namespace askbench
