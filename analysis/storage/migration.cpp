// What the release that wrote format 1 took for granted. These facts never change.

#include "analysis/storage/migration.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

struct Meaning {
  std::vector<std::string_view> names;
  Better better;
  Accrual accrual;
  Writer writer = Writer::referee;
};

void declare_as_released(Results::Metric& metric) {
  using enum Better;
  using enum Accrual;
  static const std::vector<Meaning> meanings{
      {{"found", "recall", "features_found"}, higher, total},
      {{"precision"}, higher, mean},
      {{"regret", "static_regret", "loss", "uncovered"}, lower, total},
      {{"queries_to_goal"}, lower, goal},
      {{"error", "balanced_error", "squared_error", "excess_error", "class_error_"}, lower, none},
      {{"running_error", "recent_error", "inside_share", "cover_time", "recent_cover_time",
        "cover_time_p50", "cover_time_p90", "cover_time_max"},
       lower,
       mean},
      {{"queries", "time", "cost", "issued", "lost"}, lower, total, Writer::engine},
      {{"delivered"}, higher, total, Writer::engine},
      {{"label_error"}, lower, mean, Writer::engine},
      {{"utilisation"}, higher, mean, Writer::labelers},
      {{"waiting_time", "dawid_skene_error"}, lower, mean, Writer::labelers}};
  Series& series = metric.series;
  if (series.help.starts_with("worst ratio so far")) {
    std::tie(series.better, series.accrual, series.writer) =
        std::tuple(lower, total, Writer::monitor);
    return;
  }
  if (!metric.owners.empty()) {
    series.writer = Writer::learner;
    return;
  }
  const std::string_view name =
      series.name.starts_with("class_error_") ? "class_error_" : std::string_view(series.name);
  for (const auto& [names, better, accrual, writer] : meanings) {
    if (std::ranges::count(names, name) > 0)
      std::tie(series.better, series.accrual, series.writer) = std::tie(better, accrual, writer);
  }
}

std::string released_headline(const Results& results) {
  for (const char* name :
       {"running_error", "error", "squared_error", "cover_time",
        results.metric("recall") != nullptr ? "found" : "regret", "regret", "found"}) {
    if (results.metric(name) != nullptr) return name;
  }
  return results.metrics.front().series.name;
}

/// `done` stood both for a learner that quit and for a pool that was used up.
void tell_quitters(Results& results) {
  if (results.about("may_stop") == "true") return;
  const Results::Metric* recall = results.metric("recall");
  const bool pool =
      results.about("scenario").find("type = \"dataset-search\"") != std::string::npos;
  const Results::Metric* queries = results.metric("queries");
  const auto used_up = [&](const Cell& cell) {
    if (recall != nullptr && recall->row(cell).back() < 1) return false;
    for (Cell rival{cell.point, 0, cell.trial};
         queries != nullptr && rival.learner < results.learners.size(); ++rival.learner) {
      const double theirs = queries->row(rival).back();
      if (theirs > queries->row(cell).back()) return false;
    }
    return pool || recall != nullptr;
  };
  for (std::size_t index = 0; index < results.cells(); ++index) {
    if (results.statuses[index] == Status::done && !used_up(results.cell(index)))
      results.statuses[index] = Status::quit;
  }
}

/// Whether a query could be lost at a point with no timeout to notice it.
bool may_drop_answers(const Results& results, std::size_t point) {
  const std::string scenario = results.about("scenario");
  if (scenario.find("timeout = ") != std::string::npos) return false;
  const auto swept = std::ranges::find(results.sweep, "labelers.lose", &SweptKey::key);
  if (swept != results.sweep.end()) return number_in(swept->values[point]) > 0.0;
  const std::string_view key = "lose = ";
  for (std::size_t at = scenario.find(key); at != std::string::npos;
       at = scenario.find(key, at + 1)) {
    if (std::strtod(&scenario[at + key.size()], nullptr) > 0) return true;
  }
  return false;
}

/// Such queries were not scored, so the trial never got to the step that its horizon suggests.
void tell_unscored_queries(Results& results) {
  if (results.about("may_stop") == "true") return;
  const Results::Metric* queries = results.metric("queries");
  const std::size_t cells_at_point = results.learners.size() * results.trials;
  for (std::size_t point = 0; point < results.points; ++point) {
    if (!may_drop_answers(results, point)) continue;
    const auto horizon = static_cast<double>(results.steps_at(point).back());
    for (std::size_t index = point * cells_at_point; index < (point + 1) * cells_at_point;
         ++index) {
      if (results.statuses[index] == Status::horizon &&
          (queries == nullptr || queries->row(results.cell(index)).back() < horizon))
        results.statuses[index] = Status::stalled;
    }
  }
}

}  // namespace

void migrate(Results& results) {
  if (!results.provenance.contains("headline")) {
    std::ranges::for_each(results.metrics, declare_as_released);
    results.provenance["headline"] = released_headline(results);
    const bool by_labels = results.about("family") == "adaptation" &&
                           results.metric("running_error") == nullptr &&
                           results.metric("queries") != nullptr;
    if (results.provenance.contains("reference"))
      results.provenance.insert(
          {{"reference_level", "cover_time"}, {"reference_regret", "regret"}});
    results.provenance["may_stop"] = results.about("family") == "adaptation" ? "true" : "false";
    results.provenance["axis"] = by_labels ? "queries" : "step";
  }
  // Parts of format 1 may have been merged into a later file, which then has no usage either.
  if (results.detail(Usage::declaration().name) != nullptr) return;
  tell_quitters(results);
  tell_unscored_queries(results);
}

}  // namespace askbench
