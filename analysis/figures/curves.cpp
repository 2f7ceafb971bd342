#include "analysis/figures/curves.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/checks/claim_sides.hpp"
#include "analysis/statistics/terms.hpp"
#include "sim/engine/record.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Mark = Figure::Mark;

/// More would not show, and a figure of ten million steps would not load.
constexpr std::size_t most_drawn = 400;

Figure::Datum banded(double x, const Estimate& estimate) {
  return {x, estimate.mean, estimate.mean - estimate.margin, estimate.mean + estimate.margin};
}

std::vector<std::size_t> drawn_checkpoints(const Results& results) {
  std::vector<std::size_t> checkpoints = spaced_steps(results.checkpoints, most_drawn);
  for (std::size_t& checkpoint : checkpoints) --checkpoint;
  return checkpoints;
}

/// A learner's means at the checkpoints that are drawn, and where they stand along an axis.
struct MeanCurve {
  std::vector<Description> means;
  std::vector<double> places;
  std::string unfinished;
};

MeanCurve mean_curve(const Results& results, const Results::Metric& metric, const std::string& axis,
                     Cell cell) {
  const std::vector<std::size_t> checkpoints = drawn_checkpoints(results);
  const Results::Metric* along = axis == "step" ? nullptr : &results.require_metric(axis);
  std::vector<Describer> columns(checkpoints.size());
  // The axis is averaged over the same trials as the metric.
  Grid places(checkpoints.size());
  TrialScores last_scores(results.trials);
  for (; cell.trial < results.trials; ++cell.trial) {
    const Usage usage = results.usage(cell);
    const auto row = metric.row(cell);
    const auto spent = along == nullptr || along == &metric ? row : along->row(cell);
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
      last_scores[cell.trial] = score_trial(results, metric, cell, usage, checkpoints[i], row);
      if (columns[i].add(metric.series, last_scores[cell.trial]) && along != nullptr)
        places[i].push_back(spent[checkpoints[i]]);
    }
  }
  MeanCurve curve{{}, {}, name_unfinished(last_scores)};
  for (std::size_t i = 0; i < checkpoints.size(); ++i) {
    const Description& mean = curve.means.emplace_back(columns[i].description());
    if (along != nullptr) {
      curve.places.push_back(estimate_present(std::move(places[i])).mean);
    } else if (needs_equal_rounds(metric.series)) {
      curve.places.push_back(mean.rounds);
    } else {
      curve.places.push_back(static_cast<double>(results.steps_at(cell.point)[checkpoints[i]]));
    }
  }
  return curve;
}

/// Draws a learner's means as a curve. Those that leave out unfinished trials are only the
/// survivors', so they are dots with a name of their own.
void add_learner(const Results& results, Item learner, std::span<const double> places,
                 std::span<const Description> means, const std::string& unfinished,
                 Figure& figure) {
  const std::string name = printable(results.learners[learner]);
  Figure::Layer curve{
      Mark::curve, unfinished.empty() ? name : fmt::format("{} ({})", name, unfinished), learner};
  Figure::Layer survivors{Mark::dots, name + ", of the trials that got there", learner};
  for (std::size_t i = 0; i < means.size(); ++i) {
    if (means[i].estimate.count > 0)
      (means[i].left_out == 0 ? curve : survivors)
          .data.push_back(banded(places[i], means[i].estimate));
  }
  if (!curve.data.empty() || !unfinished.empty()) figure.layers.push_back(std::move(curve));
  if (!survivors.data.empty()) figure.layers.push_back(std::move(survivors));
}

/// The hindsight reference's mean loss is a learner's less its regret for each round.
void add_hindsight(const Results& results, const Results::Metric& metric, const std::string& axis,
                   const Cell& cell, Figure& figure) {
  const Results::Metric* regret = results.metric(results.about("reference_regret"));
  if (metric.series.name != results.about("reference_level") || regret == nullptr ||
      std::ranges::count(results.learners, results.about("reference")) > 0)
    return;
  const MeanCurve own = mean_curve(results, metric, axis, cell);
  const MeanCurve regrets = mean_curve(results, *regret, "step", cell);
  // Against an adversary, each learner has its own.
  Figure::Layer& layer = figure.layers.emplace_back(
      Figure::Layer{Mark::guide, "hindsight for " + printable(results.learners[cell.learner]), 0});
  for (std::size_t i = 0; i < own.means.size() && own.means[i].left_out == 0; ++i) {
    const double lead = regrets.means[i].estimate.mean / regrets.means[i].rounds;
    layer.data.push_back({own.places[i], own.means[i].estimate.mean - lead, 0, 0});
  }
}

std::string titled(const Results& results, std::string title) {
  if (const std::string caveat = results.about("caveat"); !caveat.empty())
    title += (title.empty() ? "" : "; ") + caveat.substr(0, caveat.find(':'));
  return title;
}

/// Whether a sweep has every value of one key with every value of another, unlike linked keys.
bool crossed(const SweptKey& key, const SweptKey& other) {
  std::set<std::string> own;
  std::set<std::string> others;
  std::set<std::pair<std::string, std::string>> pairs;
  for (std::size_t point = 0; point < key.values.size(); ++point) {
    pairs.emplace(*own.insert(to_toml(key.values[point])).first,
                  *others.insert(to_toml(other.values[point])).first);
  }
  return others.size() > 1 && pairs.size() == own.size() * others.size();
}

/// The power law that a claim on an exponent allows, through the curve's first point.
Figure::Layer slope_guide(const Figure::Layer& curve, const Claim& claim) {
  const double slope = std::stod(claim.bound);
  Figure::Layer guide{Mark::guide, "slope " + claim.bound, 0};
  for (const Figure::Datum& datum : curve.data)
    guide.data.push_back(
        {datum.x, curve.data[0].y * std::pow(datum.x / curve.data[0].x, slope), 0, 0});
  return guide;
}

}  // namespace

std::string usual_axis(const Results& results) { return results.about("axis"); }

Figure learning_curves(const Results& results, const Results::Metric& metric,
                       const std::string& axis, std::size_t point, std::span<const Item> learners) {
  Figure figure{titled(results, printable(results.describe_point(point))), axis,
                metric.series.name};
  for (const Item learner : learners) {
    MeanCurve curve = mean_curve(results, metric, axis, {point, learner});
    // Of the checkpoints at one place, as after a learner has stopped, the last is drawn.
    for (std::size_t i = 0; i + 1 < curve.places.size(); ++i) {
      if (curve.places[i] == curve.places[i + 1]) curve.means[i].estimate.count = 0;
    }
    add_learner(results, learner, curve.places, curve.means, curve.unfinished, figure);
  }
  if (!learners.empty()) add_hindsight(results, metric, axis, {point, learners[0]}, figure);
  return figure;
}

Figure sweep_curves(const Results& results, const Results::Metric& metric, const SweptKey& key,
                    std::size_t point, std::span<const Item> learners) {
  std::vector<Item> points = first_items(results.points);
  std::vector<std::string> held;
  for (const SweptKey& other : results.sweep) {
    if (!crossed(key, other)) continue;
    held.push_back(other.key + '=' + to_label(other.values[point]));
    std::erase_if(points, [&](Item each) {
      return to_toml(other.values[each]) != to_toml(other.values[point]);
    });
  }
  Figure figure{titled(results, printable(fmt::to_string(fmt::join(held, ", ")))), key.key,
                "final " + metric.series.name};
  const bool numeric = std::ranges::all_of(
      key.values, [](const Value& value) { return number_in(value).has_value(); });
  if (numeric)
    std::ranges::stable_sort(points, {}, [&](Item each) { return number_in(key.values[each]); });
  if (!numeric)
    std::ranges::transform(points, std::back_inserter(figure.x_names),
                           [&](Item each) { return to_label(key.values[each]); });
  std::vector<double> places;
  std::vector<std::vector<Description>> means(learners.size());
  std::vector<TrialScores> unfinished(learners.size());
  for (const Item each : points) {
    places.push_back(numeric ? number_in(key.values[each]).value_or(0)
                             : static_cast<double>(places.size()));
    std::vector<TrialScores> scores;
    for (const Item learner : learners)
      scores.push_back(final_scores(results, metric, each, learner));
    for (std::size_t i = 0; i < learners.size(); ++i)
      means[i].push_back(describe_scores(metric.series, scores[i]));
    hold_against_rivals(metric.series, scores);
    for (std::size_t i = 0; i < learners.size(); ++i)
      std::ranges::copy_if(scores[i], std::back_inserter(unfinished[i]), &TrialScore::unfinished);
  }
  for (std::size_t i = 0; i < learners.size(); ++i)
    add_learner(results, learners[i], places, means[i], name_unfinished(unfinished[i]), figure);
  return figure;
}

Figure bound_curves(const Results& results, Claim claim, std::size_t point) {
  const bool sloped = claim.kind == Claim::Kind::exponent;
  const std::string observed =
      claim.rival
          ? fmt::format("lead over {} in {}", results.learners[*claim.rival], claim.observed)
          : claim.observed;
  claim.every_step = true;
  if (!sloped) claim.from_step = 0;
  const Sides sides(results, claim, point, {});
  Figure figure{titled(results, printable(results.describe_point(point))), "step", observed, sloped,
                sloped};
  figure.layers = {
      {Mark::curve, printable(results.learners[claim.learner]) + ", mean", claim.learner},
      {Mark::dots, "worst trial", claim.learner + 1},
      {Mark::guide, "bound", 0}};
  const Terms terms(results, point, claim.learner);
  const auto played = results.trials -
                      static_cast<std::size_t>(std::ranges::count(terms.statuses, Status::missing));
  const auto signed_estimate = [&](std::vector<double> values) {
    for (double& value : values) value *= sides.sign;
    return estimate_present(std::move(values));
  };
  for (const std::size_t place : spaced_steps(sides.steps.size(), most_drawn)) {
    const std::size_t i = place - 1;
    const auto step = static_cast<double>(sides.steps[i]);
    // A mean over the trials that got this far would flatter the learner.
    if (const Estimate mean = signed_estimate(sides.observed[i]); mean.count == played)
      figure.layers[0].data.push_back(banded(step, mean));
    double worst = std::nan("");
    for (const double value : sides.observed[i]) worst = std::fmax(worst, value);
    if (claim.kind == Claim::Kind::always || claim.kind == Claim::Kind::chance)
      figure.layers[1].data.push_back({step, sides.sign * worst, 0, 0});
    figure.layers[2].data.push_back({step, signed_estimate(sides.bound[i]).mean, 0, 0});
  }
  if (sloped) figure.layers[2] = slope_guide(figure.layers[0], claim);
  return figure;
}

Figure swept_exponent(const Results& results, const Claim& claim, const SweptKey& key,
                      std::size_t point) {
  Figure figure = sweep_curves(results, results.require_metric(claim.observed), key, point,
                               std::vector{static_cast<Item>(claim.learner)});
  figure.log_x = figure.log_y = true;
  if (!figure.layers.empty()) figure.layers.push_back(slope_guide(figure.layers[0], claim));
  return figure;
}

}  // namespace askbench
