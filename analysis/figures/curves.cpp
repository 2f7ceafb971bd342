#include "analysis/figures/curves.hpp"

#include <fmt/format.h>

#include "analysis/checks/claim_sides.hpp"
#include "analysis/statistics/statistics.hpp"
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

std::vector<Estimate> curve_of(const Results& results, const Results::Metric& metric, Cell cell) {
  const std::vector<std::size_t> checkpoints = drawn_checkpoints(results);
  Grid columns(checkpoints.size());
  for (; cell.trial < results.trials; ++cell.trial) {
    const auto row = metric.row(cell);
    for (std::size_t i = 0; i < checkpoints.size(); ++i) columns[i].push_back(row[checkpoints[i]]);
  }
  std::vector<Estimate> curve(columns.size());
  std::ranges::transform(columns, curve.begin(), estimate_present);
  return curve;
}

std::vector<double> places_of(const Results& results, const std::string& axis, const Cell& cell) {
  std::vector<double> places;
  if (axis == "step") {
    std::ranges::transform(drawn_checkpoints(results), std::back_inserter(places),
                           [&](std::size_t each) { return results.steps_at(cell.point)[each]; });
  } else {
    std::ranges::transform(curve_of(results, results.require_metric(axis), cell),
                           std::back_inserter(places), &Estimate::mean);
  }
  return places;
}

/// The reference's cover time is a learner's less its regret for each round.
void add_hindsight(const Results& results, const std::string& axis, const Cell& cell,
                   Figure& figure) {
  const std::string reference = results.about("reference");
  if (results.metric("regret") == nullptr || std::ranges::count(results.learners, reference) > 0)
    return;
  const auto own = curve_of(results, results.require_metric("cover_time"), cell);
  const auto regrets = curve_of(results, results.require_metric("regret"), cell);
  const std::vector<double> rounds =
      places_of(results, results.metric("queries") != nullptr ? "queries" : "step", cell);
  const std::vector<double> places = places_of(results, axis, cell);
  // Against an adversary, each learner has its own.
  Figure::Layer& layer = figure.layers.emplace_back(
      Figure::Layer{Mark::guide, "hindsight for " + results.learners[cell.learner], 0});
  for (std::size_t i = 0; i < own.size(); ++i)
    layer.data.push_back({places[i], own[i].mean - regrets[i].mean / rounds[i], 0, 0});
}

std::string titled(const Results& results, std::string title) {
  if (const std::string caveat = results.about("caveat"); !caveat.empty())
    title += (title.empty() ? "" : "; ") + caveat.substr(0, caveat.find(':'));
  return title;
}

/// Whether one key's value settles another's, as when they are linked.
bool settles(const SweptKey& key, const SweptKey& other) {
  std::map<std::string, std::string> partners;
  for (std::size_t point = 0; point < key.values.size(); ++point) {
    const std::string value = to_toml(other.values[point]);
    if (partners.try_emplace(to_toml(key.values[point]), value).first->second != value)
      return false;
  }
  return true;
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
    const std::vector<Estimate> curve = curve_of(results, metric, {point, learner});
    const std::vector<double> places = places_of(results, axis, {point, learner});
    auto& data =
        figure.layers.emplace_back(Figure::Layer{Mark::curve, results.learners[learner], learner})
            .data;
    for (std::size_t i = 0; i < curve.size(); ++i) {
      if (i + 1 == curve.size() || places[i] != places[i + 1])
        data.push_back(banded(places[i], curve[i]));
    }
  }
  if (metric.series.name == "cover_time" && !learners.empty())
    add_hindsight(results, axis, {point, learners[0]}, figure);
  return figure;
}

Figure sweep_curves(const Results& results, const Results::Metric& metric, const SweptKey& key,
                    std::size_t point, std::span<const Item> learners) {
  std::vector<Item> points = first_items(results.points);
  std::vector<std::string> held;
  for (const SweptKey& other : results.sweep) {
    if (settles(key, other)) continue;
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
  for (const Item learner : learners) {
    auto& data =
        figure.layers.emplace_back(Figure::Layer{Mark::curve, results.learners[learner], learner})
            .data;
    for (const Item each : points) {
      const double x =
          numeric ? number_in(key.values[each]).value_or(0) : static_cast<double>(data.size());
      data.push_back(banded(x, estimate_present(read_trials(results, metric, each, learner))));
    }
  }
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
  figure.layers = {{Mark::curve, results.learners[claim.learner] + ", mean", claim.learner},
                   {Mark::dots, "worst trial", claim.learner + 1},
                   {Mark::guide, "bound", 0}};
  const auto signed_estimate = [&](std::vector<double> values) {
    for (double& value : values) value *= sides.sign;
    return estimate_present(std::move(values));
  };
  for (const std::size_t place : spaced_steps(sides.steps.size(), most_drawn)) {
    const std::size_t i = place - 1;
    const auto step = static_cast<double>(sides.steps[i]);
    figure.layers[0].data.push_back(banded(step, signed_estimate(sides.observed[i])));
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
  figure.layers.push_back(slope_guide(figure.layers[0], claim));
  return figure;
}

}  // namespace askbench
