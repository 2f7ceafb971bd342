#include "analysis/statistics/comparison.hpp"

#include <fmt/format.h>

#include "analysis/statistics/paired.hpp"
#include "analysis/tables/text_table.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Values = std::vector<double>;

/// One difference, with the cells that say whose it is.
struct Contrast {
  Value::Table labels;
  Paired paired;
  std::array<std::string, 2> verdicts;  ///< If the first is significantly better, and worse.
};

Value::Table labels_at(const Results& results, std::size_t point) {
  Value::Table labels;
  for (const SweptKey& swept : results.sweep) labels.emplace_back(swept.key, swept.values[point]);
  return labels;
}

std::size_t tasks_at(const Results& results, std::size_t point) {
  return results.tasks.empty() ? 0 : static_cast<std::size_t>(results.tasks[point]);
}

/// The intervals hold all at once (Bonferroni), and the p-values are Holm's.
Value::List judged(const std::vector<Contrast>& contrasts, bool higher, double alpha,
                   bool with_power) {
  Values p_values(contrasts.size());
  std::ranges::transform(contrasts, p_values.begin(),
                         [](const Contrast& each) { return each.paired.p; });
  const Values adjusted = holm(p_values);
  const auto tests = std::ranges::count_if(p_values, [](double p) { return !std::isnan(p); });
  const double level = alpha / 2 / static_cast<double>(std::max<std::ptrdiff_t>(tests, 1));
  Value::List records;
  for (const auto& [labels, paired, verdicts] : contrasts) {
    const double p = adjusted[records.size()];
    const double mean = paired.difference.mean;
    Value::Table record = labels;
    record.insert(record.end(), {{"difference", mean},
                                 {"ci_low", mean - paired.margin(level)},
                                 {"ci_high", mean + paired.margin(level)},
                                 {paired.by_task ? "tasks" : "trials", paired.difference.count},
                                 {"p", p}});
    if (with_power) record.emplace_back("could_miss", paired.detectable(level));
    record.insert(record.end(), {{"finding", p < alpha ? verdicts.at((mean > 0) == higher ? 0 : 1)
                                                       : "no clear difference"},
                                 {"remark", paired.remark}});
    records.emplace_back(std::move(record));
  }
  return records;
}

void note_troubles(const Results& results, std::string_view which, Comparison& comparison) {
  for (const Status status : {Status::failed, Status::missing, Status::stalled}) {
    if (const std::size_t count = results.count(status); count > 0)
      comparison.notes.push_back(fmt::format("{} {} trials: {}.", which, name_of(status), count));
  }
  if (!results.about("caveat").empty())
    comparison.notes.push_back(fmt::format("{} results are {}.", which, results.about("caveat")));
}

/// `losses` is (point, learner), lower being better. Equal means share their ranks.
Value::List ranks_of(const Results& results, const std::vector<Values>& losses) {
  Value::List records;
  for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
    Values ranks;
    std::size_t firsts = 0;
    for (const Values& point : losses) {
      if (std::isnan(point[learner])) continue;
      ranks.push_back(rank_among(point, point[learner]));
      firsts +=
          std::ranges::none_of(point, [&](double other) { return other < point[learner]; }) ? 1 : 0;
    }
    records.emplace_back(Value::Table{{"learner", results.learners[learner]},
                                      {"mean_rank", estimate_present(ranks).mean},
                                      {"first", firsts},
                                      {"points", ranks.size()}});
  }
  return records;
}

/// A learner's best point among its own swept parameters was chosen on the very trials that it
/// reports.
void flag_picked_winners(const Results& results, const std::vector<Values>& losses,
                         Comparison& comparison) {
  for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
    const std::string& name = results.learners[learner];
    if (results.points == 1 || std::ranges::none_of(results.sweep, [&](const SweptKey& swept) {
          return swept.key.starts_with("learner." + name + '.');
        }))
      continue;
    const auto best = std::ranges::min_element(losses, {}, [&](const Values& point) {
      return std::isnan(point[learner]) ? HUGE_VAL : point[learner];
    });
    comparison.notes.push_back(fmt::format(
        "{} is best at {}, but that is picked from a sweep on the very trials reported here, which "
        "flatters it. List the values under `tune` to choose on other trials.",
        name, results.describe_point(static_cast<std::size_t>(best - losses.begin()))));
  }
}

/// A trial that never reaches the level needs more than any that does.
Value::Table queries_to_reach(const Results& results, const Results::Metric& metric, Cell cell,
                              double level) {
  const Results::Metric* queries = results.metric("queries");
  const bool higher = higher_is_better(metric.series);
  Values needed;
  for (; cell.trial < results.trials; ++cell.trial) {
    if (!has_values(results.status(cell))) continue;
    const auto curve = metric.row(cell);
    const auto at = static_cast<std::size_t>(
        std::ranges::find_if(
            curve, [&](double value) { return higher ? value >= level : value <= level; }) -
        curve.begin());
    if (at == curve.size()) {
      needed.push_back(HUGE_VAL);
    } else {
      needed.push_back(queries != nullptr ? queries->row(cell)[at]
                                          : static_cast<double>(results.steps_at(cell.point)[at]));
    }
  }
  std::ranges::sort(needed);
  const std::size_t played = needed.size();
  const double median = played == 0 ? HUGE_VAL : needed[played / 2];
  const std::size_t never = std::erase(needed, HUGE_VAL);
  Value::Table record = labels_at(results, cell.point);
  record.insert(record.end(), {{"learner", results.learners[cell.learner]},
                               {"reached", needed.size()},
                               {"never", never},
                               {"failed_or_missing", results.trials - played},
                               {"median", median == HUGE_VAL ? std::nan("") : median},
                               {"mean_if_reached", estimate_present(needed).mean}});
  return record;
}

std::string title_of(const Results::Metric& metric, const ComparisonOptions& options,
                     double alpha) {
  return fmt::format("{}{} ({} is better), with {:g}% intervals that hold all at once",
                     metric.series.name,
                     options.reading.axis.empty()
                         ? ""
                         : fmt::format(" by {} {}", options.reading.axis, options.reading.limit),
                     higher_is_better(metric.series) ? "higher" : "lower", 100 * (1 - alpha));
}

}  // namespace

Comparison compare_learners(const Results& results, const ComparisonOptions& options) {
  const Results::Metric& metric =
      options.metric.empty() ? results.headline() : results.require_metric(options.metric);
  const bool higher = higher_is_better(metric.series);
  std::vector<Contrast> contrasts;
  std::vector<Values> losses(results.points);
  Value::List reach;
  for (std::size_t point = 0; point < results.points; ++point) {
    std::vector<Values> trials;
    for (std::size_t second = 0; second < results.learners.size(); ++second) {
      trials.push_back(read_trials(results, metric, point, second, options.reading));
      losses[point].push_back(estimate_present(trials.back()).mean * (higher ? -1 : 1));
      if (options.reach)
        reach.emplace_back(queries_to_reach(results, metric, {point, second}, *options.reach));
      for (std::size_t first = 0; first < second; ++first) {
        Value::Table labels = labels_at(results, point);
        labels.insert(labels.end(), {{"learner", results.learners[first]},
                                     {"against", results.learners[second]}});
        contrasts.push_back(
            {std::move(labels),
             {trials[first], trials[second], tasks_at(results, point)},
             {results.learners[first] + " is better", results.learners[second] + " is better"}});
      }
    }
  }
  const double alpha = options.alpha.value_or(0.05);
  Comparison comparison{metric.series.name};
  comparison.sections = {{"pairs", "Paired differences in " + title_of(metric, options, alpha),
                          judged(contrasts, higher, alpha, false)},
                         {"ranks", "Ranks by the mean", ranks_of(results, losses)}};
  if (options.reach)
    comparison.sections.push_back({"reach",
                                   fmt::format("Queries until {} is first recorded at {} or better",
                                               metric.series.name, *options.reach),
                                   reach});
  flag_picked_winners(results, losses, comparison);
  note_troubles(results, "The file's", comparison);
  return comparison;
}

Comparison compare_with_baseline(const Results& results, const Results& baseline,
                                 const ComparisonOptions& options) {
  const Results::Metric& metric =
      options.metric.empty() ? results.headline() : results.require_metric(options.metric);
  const auto key_of = [](const Results& file, const Cell& cell) {
    return fmt::format("{} at {}{}step {}", file.learners[cell.learner],
                       file.describe_point(cell.point), file.sweep.empty() ? "" : ", ",
                       file.steps_at(cell.point).back());
  };
  std::map<std::string, Cell> earlier;
  for (std::size_t group = 0; group < baseline.groups(); ++group)
    earlier[key_of(baseline, baseline.cell(group * baseline.trials))] =
        baseline.cell(group * baseline.trials);
  std::map<std::string, Cell> unmatched = earlier;
  Comparison comparison{metric.series.name};
  std::vector<Contrast> contrasts;
  for (std::size_t group = 0; group < results.groups(); ++group) {
    const Cell cell = results.cell(group * results.trials);
    const auto old = earlier.find(key_of(results, cell));
    if (old == earlier.end()) {
      comparison.notes.push_back(fmt::format("The baseline lacks {}.", key_of(results, cell)));
      continue;
    }
    unmatched.erase(old->first);
    Value::Table labels = labels_at(results, cell.point);
    labels.emplace_back("learner", results.learners[cell.learner]);
    contrasts.push_back({std::move(labels),
                         {read_trials(results, metric, cell.point, cell.learner, options.reading),
                          read_trials(baseline, baseline.require_metric(metric.series.name),
                                      old->second.point, old->second.learner, options.reading),
                          tasks_at(results, cell.point)},
                         {"improvement", "regression"}});
  }
  if (contrasts.empty())
    throw InputError("the two files share no learner at the same point and horizon");
  for (const auto& [key, cell] : unmatched)
    comparison.notes.push_back(fmt::format("Only the baseline has {}.", key));
  if (results.trials != baseline.trials)
    comparison.notes.push_back(fmt::format("Only the first {} trials are in both files.",
                                           std::min(results.trials, baseline.trials)));
  const double alpha = options.alpha.value_or(0.01);
  comparison.sections = {{"changes",
                          "Changes from the baseline in " + title_of(metric, options, alpha),
                          judged(contrasts, higher_is_better(metric.series), alpha, true)}};
  comparison.notes.emplace_back(
      "A true change as large as could_miss is found four times in five; a smaller one is easily "
      "missed.");
  note_troubles(results, "The file's", comparison);
  note_troubles(baseline, "The baseline's", comparison);
  comparison.alarming =
      results.count(Status::failed) + results.count(Status::missing) > 0 ||
      std::ranges::any_of(comparison.sections[0].records, [](const Value& record) {
        return record["finding"].text() == "regression";
      });
  return comparison;
}

std::string comparison_table(const Comparison& comparison) {
  std::vector<std::string> blocks;
  for (const auto& [key, title, records] : comparison.sections) {
    if (!records.empty())
      blocks.push_back(fmt::format("{}\n\n{}", title, aligned_records(records)));
  }
  if (!comparison.notes.empty())
    blocks.push_back(fmt::format("{}\n", fmt::join(comparison.notes, "\n")));
  return fmt::to_string(fmt::join(blocks, "\n"));
}

std::string comparison_json(const Comparison& comparison) {
  Value::Table all{{"metric", comparison.metric}};
  for (const auto& [key, title, records] : comparison.sections) all.emplace_back(key, records);
  all.emplace_back("notes", Value::List(comparison.notes.begin(), comparison.notes.end()));
  return to_json(all, true) + '\n';
}

}  // namespace askbench
