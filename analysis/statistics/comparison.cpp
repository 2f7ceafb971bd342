#include "analysis/statistics/comparison.hpp"

#include <fmt/format.h>

#include "analysis/statistics/contrast.hpp"
#include "analysis/statistics/reach.hpp"
#include "analysis/statistics/series_limit.hpp"
#include "analysis/statistics/terms.hpp"
#include "analysis/tables/text_table.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// One learner's trials at one point.
struct Contender {
  Contender(const Results& results, const Series& series, const Cell& cell, std::string title,
            SeriesLimit& limit)
      : name(std::move(title)),
        scores(
            final_scores(results, results.require_metric(series.name), cell.point, cell.learner)),
        terms(results, cell.point, cell.learner) {
    if (!is_accumulating_loss(series)) return;
    const double rounds = std::fmin(describe_scores(series, scores).rounds,
                                    static_cast<double>(results.steps_at(cell.point).back()));
    rare = {scored_values(scores), rounds, limit.at(cell.point, rounds)};
  }

  std::string name;
  TrialScores scores;
  Terms terms;
  RareLosses rare;
};

/// One row of a comparison.
struct Matchup {
  Value::Table labels;
  Contrast contrast;
  std::string terms;  ///< Empty if they were equal.
  std::string remark;
  std::array<std::string, 2> names;
};

Value::Table labels_at(const Results& results, std::size_t point, std::size_t learner) {
  Value::Table labels;
  for (const SweptKey& swept : results.sweep) labels.emplace_back(swept.key, swept.values[point]);
  labels.emplace_back("learner", results.learners[learner]);
  return labels;
}

Matchup match_up(const Results& results, const Cell& cell, const Series& series,
                 const Reading& reading, const Contender& first, const Contender& second) {
  const auto tasks =
      static_cast<std::size_t>(results.tasks.empty() ? 0 : results.tasks[cell.point]);
  Matchup matchup{labels_at(results, cell.point, cell.learner),
                  {series, first.scores, second.scores, tasks, {first.rare, second.rare}},
                  compare_terms(first.terms, second.terms, series, reading).text,
                  "",
                  {first.name, second.name}};
  std::vector<std::string> remarks;
  for (const std::size_t side : {0, 1}) {
    if (const std::string lost = name_unfinished(matchup.contrast.scores(side)); !lost.empty())
      remarks.push_back(fmt::format("{}: {}", matchup.names.at(side), lost));
  }
  if (!matchup.contrast.remark().empty()) remarks.push_back(matchup.contrast.remark());
  matchup.remark = fmt::to_string(fmt::join(remarks, "; "));
  return matchup;
}

std::string finding_between_learners(const Matchup& matchup, const Series& series, int favours) {
  if (series.better == Better::neither) return "not judged";
  if (favours == 0) return "no clear difference";
  if (!matchup.terms.empty()) return "differs, on unequal terms";
  return matchup.names.at(favours > 0 ? 0 : 1) + " is better";
}

/// A missed goal is left to the test, as any learner may miss one by chance.
std::ptrdiff_t count_broken_off(const TrialScores& scores) {
  return std::ranges::count_if(scores, [](const TrialScore& score) {
    return score.unfinished() && score.kind != TrialScore::Kind::goal_missed;
  });
}

std::string finding_against_baseline(const Matchup& matchup, const Series& series, int favours) {
  const TrialScores& before = matchup.contrast.scores(1);
  if (count_broken_off(matchup.contrast.scores(0)) > count_broken_off(before)) return "regression";
  const bool baseline_played_less =
      std::ranges::count(before, TrialScore::Kind::fewer_rounds, &TrialScore::kind) > 0;
  if (favours < 0 && !baseline_played_less) return "regression";
  if (favours > 0 && matchup.terms.empty()) return "improvement";
  return finding_between_learners(matchup, series, favours);
}

/// The chance `alpha` of any false finding is shared equally among the tests (Bonferroni), in the
/// intervals, the p-values and the findings alike.
Value::List judged(const std::vector<Matchup>& matchups, const Series& series, double alpha,
                   bool against_baseline) {
  const auto tested = [](const Matchup& each) { return !std::isnan(each.contrast.p()); };
  const double tests = std::max(1.0, static_cast<double>(std::ranges::count_if(matchups, tested)));
  Value::List records;
  for (const Matchup& matchup : matchups) {
    const Contrast& contrast = matchup.contrast;
    const auto [low, high, favours] = contrast.finding(alpha / tests);
    const auto word = against_baseline ? finding_against_baseline : finding_between_learners;
    const std::string finding = word(matchup, series, favours);
    // Newly unfinished trials are a regression whatever the others show, so no figures stand by it.
    const auto shown = [untested = finding == "regression" && favours >= 0](double figure) {
      return untested ? std::nan("") : figure;
    };
    Value::Table record = matchup.labels;
    record.insert(record.end(), {{"difference", shown(contrast.difference())},
                                 {"ci_low", shown(low)},
                                 {"ci_high", shown(high)},
                                 {contrast.by_task() ? "tasks" : "trials", contrast.units()},
                                 {"p", shown(std::min(contrast.p() * tests, 1.0))}});
    if (against_baseline) record.emplace_back("could_miss", contrast.detectable(alpha / tests));
    record.insert(record.end(),
                  {{"finding", finding}, {"terms", matchup.terms}, {"remark", matchup.remark}});
    records.emplace_back(std::move(record));
  }
  return records;
}

void note_troubles(const Results& results, std::string_view which, Comparison& comparison) {
  for (const Status status : {Status::failed, Status::missing, Status::stalled, Status::quit}) {
    if (const std::size_t count = results.count(status); count > 0)
      comparison.notes.push_back(fmt::format("{} {} trials: {}.", which, name_of(status), count));
  }
  if (!results.about("caveat").empty())
    comparison.notes.push_back(fmt::format("{} results are {}.", which, results.about("caveat")));
}

void note_limits(const Results& results, const Series& series, std::span<const Matchup> matchups,
                 Comparison& comparison) {
  if (series.better == Better::neither) {
    comparison.notes.push_back(fmt::format(
        "{} does not declare whether higher or lower is better, so no learner is judged by it.",
        series.name));
  }
  if (!std::ranges::all_of(matchups, &std::string::empty, &Matchup::terms)) {
    comparison.notes.push_back(fmt::format(
        "Where the terms differ, {} alone does not decide. Give the learners one budget with "
        "`match` or `budget`, or read them at one with --at.",
        series.name));
  }
  if (std::string note = fixed_data_note(results); !note.empty())
    comparison.notes.push_back(std::move(note));
}

Value::List ranks_of(const Results& results, const Results::Metric& metric,
                     const Reading& reading) {
  if (metric.series.better == Better::neither) return {};
  std::vector<std::vector<double>> ranks(results.learners.size());
  std::vector<std::size_t> firsts(ranks.size());
  std::vector<std::string> remarks(ranks.size());
  for (std::size_t point = 0; point < results.points; ++point) {
    const std::vector<Standing> standings = standings_at(results, metric, point, reading);
    double best = HUGE_VAL;
    for (const Standing& standing : standings) best = std::fmin(best, standing.rank);
    for (std::size_t learner = 0; learner < ranks.size(); ++learner) {
      const auto& [rank, remark] = standings[learner];
      if (!std::isnan(rank)) ranks[learner].push_back(rank);
      firsts[learner] += rank == best ? 1 : 0;
      if (remarks[learner].empty() && !remark.empty())
        remarks[learner] = results.points == 1
                               ? remark
                               : fmt::format("at {}: {}", results.describe_point(point), remark);
    }
  }
  Value::List records;
  for (std::size_t learner = 0; learner < ranks.size(); ++learner) {
    records.emplace_back(Value::Table{{"learner", results.learners[learner]},
                                      {"mean_rank", estimate_mean(ranks[learner]).mean},
                                      {"first", firsts[learner]},
                                      {"points", ranks[learner].size()},
                                      {"remark", remarks[learner]}});
  }
  return records;
}

/// A learner's best point among its own swept parameters was chosen on the very trials that it
/// reports.
void flag_picked_winners(const Results& results, const Results::Metric& metric,
                         Comparison& comparison) {
  if (results.points == 1 || metric.series.better == Better::neither) return;
  for (std::size_t learner = 0; learner < results.learners.size(); ++learner) {
    const std::string& name = results.learners[learner];
    if (std::ranges::none_of(results.sweep, [&](const SweptKey& swept) {
          return swept.key.starts_with("learner." + name + '.');
        }))
      continue;
    std::vector<TrialScores> points;
    points.reserve(results.points);
    for (std::size_t point = 0; point < results.points; ++point)
      points.push_back(final_scores(results, metric, point, learner));
    // The points may have different horizons, so their rounds are not held against each other.
    const std::vector<double> ranks = rank_learners({}, points, higher_is_better(metric.series));
    const auto best = std::ranges::min_element(
        ranks, {}, [](double rank) { return std::isnan(rank) ? HUGE_VAL : rank; });
    comparison.notes.push_back(fmt::format(
        "{} is best at {}, but that is picked from a sweep on the very trials reported here, which "
        "flatters it. List the values under `tune` to choose on other trials.",
        name, results.describe_point(static_cast<std::size_t>(best - ranks.begin()))));
  }
}

Comparison::Section reach_section(const Results& results, const Results::Metric& metric,
                                  double level) {
  Comparison::Section section{
      "reach",
      fmt::format("Queries until {} is first recorded at {} or better", metric.series.name, level)};
  for (std::size_t group = 0; group < results.groups(); ++group) {
    const Cell cell = results.cell(group * results.trials);
    Value::Table record = labels_at(results, cell.point, cell.learner);
    std::ranges::move(queries_to_reach(results, metric, cell.point, cell.learner, level),
                      std::back_inserter(record));
    section.records.emplace_back(std::move(record));
  }
  return section;
}

const Results::Metric& compared_metric(const Results& results, const ComparisonOptions& options) {
  return options.metric.empty() ? results.headline() : results.require_metric(options.metric);
}

std::string comparison_title(const Series& series, const Reading& reading, double alpha) {
  return fmt::format(
      "{}{}{}, with {:g}% intervals that hold all at once", series.name,
      reading.axis.empty() ? "" : fmt::format(" at {} {}", reading.axis, reading.limit),
      series.better == Better::neither
          ? ""
          : fmt::format(" ({} is better)", higher_is_better(series) ? "higher" : "lower"),
      100 * (1 - alpha));
}

/// What a group of trials must share with its namesake in a baseline.
std::string baseline_key(const Results& results, const Cell& cell) {
  return fmt::format("{} at {}{}step {}", results.learners[cell.learner],
                     results.describe_point(cell.point), results.sweep.empty() ? "" : ", ",
                     results.steps_at(cell.point).back());
}

}  // namespace

Comparison compare_learners(const Results& results, const ComparisonOptions& options) {
  const Series& series = compared_metric(results, options).series;
  const Results read = read_at(results, options.reading, options.replay);
  SeriesLimit limit(results, series);
  std::vector<Matchup> matchups;
  for (std::size_t point = 0; point < read.points; ++point) {
    std::vector<Contender> contenders;
    for (std::size_t second = 0; second < read.learners.size(); ++second) {
      contenders.emplace_back(read, series, Cell{point, second}, read.learners[second], limit);
      for (std::size_t first = 0; first < second; ++first) {
        matchups.push_back(match_up(read, {point, first}, series, options.reading,
                                    contenders[first], contenders[second]));
        matchups.back().labels.emplace_back("against", read.learners[second]);
      }
    }
  }
  const double alpha = options.alpha.value_or(0.05);
  Comparison comparison{series.name};
  comparison.sections = {
      {"pairs", "Paired differences in " + comparison_title(series, options.reading, alpha),
       judged(matchups, series, alpha, false)},
      {"ranks", "Ranks, by the trials finished and then by the mean",
       ranks_of(read, compared_metric(read, options), options.reading)}};
  if (options.reach)
    comparison.sections.push_back(
        reach_section(results, compared_metric(results, options), *options.reach));
  flag_picked_winners(read, compared_metric(read, options), comparison);
  note_troubles(results, "The file's", comparison);
  note_limits(results, series, matchups, comparison);
  return comparison;
}

Comparison compare_with_baseline(const Results& results, const Results& baseline,
                                 const ComparisonOptions& options) {
  const Series& series = compared_metric(results, options).series;
  const Results now = read_at(results, options.reading, options.replay);
  const Results before = read_at(baseline, options.reading, options.baseline_replay);
  std::map<std::string, Cell> earlier;
  for (std::size_t group = 0; group < before.groups(); ++group) {
    const Cell cell = before.cell(group * before.trials);
    earlier[baseline_key(before, cell)] = cell;
  }
  std::map<std::string, Cell> unmatched = earlier;
  Comparison comparison{series.name};
  SeriesLimit limit_now(results, series);
  SeriesLimit limit_before(baseline, series);
  std::vector<Matchup> matchups;
  for (std::size_t group = 0; group < now.groups(); ++group) {
    const Cell cell = now.cell(group * now.trials);
    const auto old = earlier.find(baseline_key(now, cell));
    if (old == earlier.end()) {
      comparison.notes.push_back(fmt::format("The baseline lacks {}.", baseline_key(now, cell)));
      continue;
    }
    unmatched.erase(old->first);
    matchups.push_back(match_up(now, cell, series, options.reading,
                                {now, series, cell, "now", limit_now},
                                {before, series, old->second, "baseline", limit_before}));
  }
  if (matchups.empty())
    throw InputError("the two files share no learner at the same point and horizon");
  for (const auto& [key, cell] : unmatched)
    comparison.notes.push_back(fmt::format("Only the baseline has {}.", key));
  if (now.trials != before.trials)
    comparison.notes.push_back(fmt::format("Only the first {} trials are in both files.",
                                           std::min(now.trials, before.trials)));
  const double alpha = options.alpha.value_or(0.01);
  comparison.sections = {
      {"changes",
       "Changes from the baseline in " + comparison_title(series, options.reading, alpha),
       judged(matchups, series, alpha, true)}};
  comparison.notes.emplace_back(
      "A true change as large as could_miss is found about four times in five; a smaller one is "
      "easily missed.");
  note_troubles(results, "The file's", comparison);
  note_troubles(baseline, "The baseline's", comparison);
  note_limits(results, series, matchups, comparison);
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
