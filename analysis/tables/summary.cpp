#include "analysis/tables/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics/terms.hpp"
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
  std::vector<Description> means{};  ///< One for each metric.

  std::size_t ended(Status status) const { return endings.at(static_cast<std::size_t>(status)); }
};

Group summarise(const Results& results, std::size_t point, std::size_t learner) {
  Group group{point, learner};
  const Terms terms(results, point, learner);
  for (const Status status : terms.statuses) ++group.endings.at(static_cast<std::size_t>(status));
  TrialScores scores(results.trials);
  for (const Results::Metric& metric : results.metrics) {
    for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial)
      scores[cell.trial] =
          score_trial(results, metric, cell, terms.usage[cell.trial], results.checkpoints - 1);
    group.means.push_back(describe_scores(metric.series, scores));
  }
  return group;
}

std::vector<Group> summarise(const Results& results) {
  std::vector<Group> groups;
  for (std::size_t point = 0; point < results.points; ++point) {
    for (std::size_t learner = 0; learner < results.learners.size(); ++learner)
      groups.push_back(summarise(results, point, learner));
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

/// Without labelers, cost counts queries, and time and the engine's averages over the answers stay
/// at 0. Those columns would say nothing.
bool worth_showing(const Results& results, std::span<const Group> groups, std::size_t metric) {
  const Results::Metric* queries = results.metric("queries");
  const Series& series = results.metrics[metric].series;
  const bool from_labelers = series.name == "cost" || series.name == "time" ||
                             (series.writer == Writer::engine && series.accrual == Accrual::mean);
  if (queries == nullptr || !from_labelers) return true;
  return std::ranges::any_of(groups, [&](const Group& group) {
    const double dull =
        series.name == "cost"
            ? group.means[static_cast<std::size_t>(queries - results.metrics.data())].estimate.mean
            : 0;
    const Estimate& estimate = group.means[metric].estimate;
    return estimate.count > 0 && estimate.mean != dull;
  });
}

/// `results` have been read at `reading`, here and below.
Value::List summary_records(const Results& results, const Reading& reading) {
  const std::string coverage = fixed_data_note(results);
  Value::List list;
  for (const Group& group : summarise(results)) {
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      const Description& described = group.means[metric];
      const Estimate estimate = described.left_out == 0 ? described.estimate : estimate_mean({});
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
                     {"trials", described.estimate.count},
                     {"failed", group.ended(Status::failed)},
                     {"missing", group.ended(Status::missing)},
                     {"quit", group.ended(Status::quit)},
                     {"stalled", group.ended(Status::stalled)},
                     {"mean_of_finished", described.estimate.mean},
                     {"rounds", described.rounds}});
      if (!coverage.empty()) record.emplace_back("intervals", coverage);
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
      reading.axis.empty() ? "final values"
                           : fmt::format("values at {} {}", reading.axis, reading.limit),
      results.trials == 1
          ? " of one trial"
          : fmt::format(", mean ± 95% interval over {}{} trials",
                        results.count(Status::missing) > 0 ? "the finished ones of " : "",
                        results.trials));
}

/// The first pair of learners that played on unequal terms, if any did.
std::string unequal_terms_note(const Results& results, const Reading& reading) {
  const Results::Metric* headline = results.metric(results.about("headline"));
  for (std::size_t point = 0; headline != nullptr && point < results.points; ++point) {
    std::vector<Terms> terms;
    for (std::size_t second = 0; second < results.learners.size(); ++second) {
      terms.emplace_back(results, point, second);
      for (std::size_t first = 0; first < second; ++first) {
        const TermsGap gap = compare_terms(terms[first], terms[second], headline->series, reading);
        if (gap.text.empty()) continue;
        return fmt::format("The terms were unequal, as between {} and {}{}{}: {}.",
                           results.learners[first], results.learners[second],
                           results.points > 1 ? " at " : "",
                           results.points > 1 ? results.describe_point(point) : "", gap.text);
      }
    }
  }
  return "";
}

std::string mean_cell(const Description& described, std::size_t played) {
  const Estimate& estimate = described.estimate;
  if (estimate.count == 0 || estimate.count == played) return rounded(estimate);
  if (described.left_out == 0)
    return fmt::format("{} (in {} trials)", rounded(estimate), estimate.count);
  return fmt::format("- ({} in the {} of {} that finished)", rounded(estimate), estimate.count,
                     played);
}

std::vector<std::string> notes_of(const Results& results, const Reading& reading) {
  std::vector<std::string> notes{unequal_terms_note(results, reading), fixed_data_note(results)};
  std::erase(notes, "");
  if (!results.about("reference").empty())
    notes.push_back(fmt::format("Regret is measured against {}.", results.about("reference")));
  if (!results.about("caveat").empty())
    notes.push_back(fmt::format("These results are {}.", results.about("caveat")));
  return notes;
}

}  // namespace

std::vector<std::vector<std::string>> summary_rows(const Results& results) {
  const std::vector<Group> groups = summarise(results);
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
    for (const std::size_t metric : shown)
      row.push_back(mean_cell(group.means[metric], results.trials - group.ended(Status::missing)));
    row.push_back(endings_of(group));
  }
  return rows;
}

std::string summary_table(const Results& results, const Reading& reading, const Replay& replay) {
  const Results read = read_at(results, reading, replay);
  std::string text = fmt::format("{}\n\n{}", title_of(read, reading),
                                 aligned(summary_rows(read), label_columns(read)));
  for (const std::string& note : notes_of(read, reading)) text += fmt::format("\n{}\n", note);
  return text;
}

std::string summary_latex(const Results& results, const Reading& reading, const Replay& replay) {
  const Results read = read_at(results, reading, replay);
  std::vector<std::string> notes = notes_of(read, reading);
  notes.insert(notes.begin(), title_of(read, reading));
  return latex_table(summary_rows(read), label_columns(read), notes);
}

std::string summary_csv(const Results& results, const Reading& reading, const Replay& replay) {
  std::string text;
  for (const Value& record : summary_records(read_at(results, reading, replay), reading)) {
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

std::string summary_json(const Results& results, const Reading& reading, const Replay& replay) {
  return to_json(summary_records(read_at(results, reading, replay), reading), true) + "\n";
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
