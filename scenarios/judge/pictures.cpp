#include "scenarios/judge/pictures.hpp"

#include <fmt/core.h>

#include "analysis/figures/curves.hpp"
#include "oracles/data/transforms.hpp"
#include "scenarios/run/runner.hpp"
#include "scenarios/run/tuning.hpp"
#include "sim/error.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using Mark = Figure::Mark;

/// More marks of one kind would only hide each other.
constexpr std::size_t most_marks = 4000;

const Scenario& tuned(const ScenarioSource& source, const Results& results) {
  Scenario& scenario = source();
  if (needs_tuning(scenario)) restore_tuning(scenario, results.tuned);
  return scenario;
}

/// Another build could play otherwise, so the trial must end with the values that were stored.
void replay(const Scenario& scenario, const Results& results, const Cell& cell,
            const Clock::Listener& listener) {
  const Outcome outcome =
      trace_trial(scenario, cell.point, results.learners[cell.learner], cell.trial, listener);
  if (!has_values(results.status(cell)) || !has_values(outcome.status))
    throw InputError("that trial failed or is missing");
  const std::size_t steps = scenario.points[cell.point].rules.steps.size();
  for (std::size_t i = 0; i < scenario.series().size(); ++i) {
    const Results::Metric* stored = results.metric(scenario.series()[i].name);
    const double now = outcome.values[(i + 1) * steps - 1];
    if (stored != nullptr && std::abs(stored->row(cell).back() - now) > 1e-9 * std::abs(now))
      throw InputError(fmt::format("played again, the trial has another {}; run the scenario anew",
                                   stored->series.name));
  }
}

std::string trial_title(const Results& results, const Cell& cell) {
  return printable(fmt::format("{}, trial {}{}{}", results.learners[cell.learner], cell.trial,
                               results.sweep.empty() ? "" : ", ",
                               results.describe_point(cell.point)));
}

Figure map_of(const Scenario& scenario, const Results& results, const Cell& cell) {
  if (scenario.family->name != Adaptation::name)
    throw InputError("only the adaptation family has a map");
  const Parameters& settings = scenario.points[cell.point].settings["oracle"];
  const auto oracle = std::any_cast<const OracleFactory<Adaptation>&>(
                          scenario.registry->find(Role::oracle, "", settings["type"]).factory)
                          .build(settings, *scenario.inputs);
  oracle->draw({scenario.seed, cell.trial});
  const Adaptation::Setup& setup = oracle->setup();
  std::vector<Item> asked;
  replay(scenario, results, cell, [&](const Value& event) {
    if (event["event"].text() == "query") asked.push_back(static_cast<Item>(event["item"].count()));
  });
  // One thinning for all three, so that their densities can be compared.
  const std::size_t stride =
      std::max(setup.source.points->rows(), setup.target->rows()) / most_marks + 1;
  const auto thinned = [&](const Adaptation::Points& points, std::vector<Item> rows) {
    std::erase_if(rows, [&](Item row) { return row % stride != 0; });
    return select_rows(points, std::move(rows));
  };
  std::array samples{thinned(setup.source.points, first_items(setup.source.points->rows())),
                     thinned(setup.target, first_items(setup.target->rows())),
                     thinned(setup.target, asked)};
  const std::size_t columns = setup.target->columns();
  if (columns > 2) {
    const Transform project =
        fit_transform(Value::Table{{"pca", 2}}, *stack(samples[0], samples[1]));
    for (Adaptation::Points& sample : samples) sample = project(sample);
  }
  Figure figure{
      trial_title(results, cell) + (stride > 1 ? fmt::format(", one point in {}", stride) : ""),
      columns > 2 ? "first principal component" : "x0",
      std::array{"sample", "x1", "second principal component"}.at(
          std::min<std::size_t>(columns - 1, 2))};
  figure.height = 580;
  // Pale rings, orange triangles and black discs.
  figure.layers = {
      {Mark::dots, "source", 5}, {Mark::dots, "target", 4}, {Mark::dots, "queried", 55}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t row = 0; row < samples.at(i)->rows(); ++row) {
      const std::vector<double> point = samples.at(i)->row(row);
      figure.layers[i].data.push_back(
          {point[0], columns == 1 ? static_cast<double>(i) : point[1], 0, 0});
    }
  }
  return figure;
}

Figure timeline_of(const Scenario& scenario, const Results& results, const Cell& cell) {
  constexpr std::size_t most_tasks = 200;
  Figure figure{trial_title(results, cell), "time", "labeler"};
  figure.layers = {{Mark::spans, "answered", 0},
                   {Mark::spans, "abstained", 2},
                   {Mark::spans, "timed out", 1},
                   {Mark::spans, "dropped", 6}};
  std::map<std::size_t, double> started;
  std::size_t tasks = 0;
  replay(scenario, results, cell, [&](const Value& event) {
    const std::string& kind = event["event"].text();
    const double time = event["time"].real();
    if (kind == "start" && tasks++ < most_tasks) started[event["labeler"].count()] = time;
    if (kind != "finish") return;
    if (const auto start = started.extract(event["labeler"].count()))
      std::ranges::find(figure.layers, event["outcome"].text(), &Figure::Layer::name)
          ->data.push_back({time, static_cast<double>(start.key()), start.mapped(), time});
  });
  if (tasks > most_tasks) figure.title += fmt::format(", first {} tasks", most_tasks);
  return figure;
}

Figure bound_of(const Scenario& scenario, const Results& results, const PlotOptions& options) {
  const std::vector<Claim>& claims = scenario.points[options.point].claims;
  if (options.check >= claims.size())
    throw InputError(
        fmt::format("there is no check {}; the scenario has {}", options.check, claims.size()));
  const Claim& claim = claims[options.check];
  if (!claim.unmet.empty()) return {};
  const auto key = std::ranges::find(results.sweep, claim.axis, &SweptKey::key);
  if (key == results.sweep.end()) return bound_curves(results, claim, options.point);
  if (results.metric(claim.observed) == nullptr) return {};
  return swept_exponent(results, claim, *key, options.point);
}

Figure curves_of(const Results& results, const PlotOptions& options,
                 std::span<const Item> learners) {
  const Results::Metric& metric =
      options.metric.empty() ? results.headline() : results.require_metric(options.metric);
  if (const auto key = std::ranges::find(results.sweep, options.x, &SweptKey::key);
      key != results.sweep.end())
    return sweep_curves(results, metric, *key, options.point, learners);
  std::vector<std::string> axes{"step"};
  std::ranges::transform(results.sweep, std::back_inserter(axes), &SweptKey::key);
  std::ranges::transform(results.metrics, std::back_inserter(axes),
                         [](const Results::Metric& each) { return each.series.name; });
  if (!options.x.empty() && std::ranges::count(axes, options.x) == 0)
    refuse_unknown({}, "x axis", options.x, axes);
  return learning_curves(results, metric, options.x.empty() ? usual_axis(results) : options.x,
                         options.point, learners);
}

void check_options(const Results& results, const PlotOptions& options) {
  const std::vector<std::string> kinds{"curve", "bound", "map", "timeline"};
  if (std::ranges::count(kinds, options.kind) == 0) refuse_unknown({}, "kind", options.kind, kinds);
  if (std::ranges::count(std::array{"", "x", "y", "xy"}, options.log) == 0)
    throw InputError("the logarithmic axes are x, y or xy");
  if (options.point >= results.points)
    throw InputError(
        fmt::format("there is no point {}; the sweep has {}", options.point, results.points));
  if (options.trial >= results.trials)
    throw InputError(
        fmt::format("there is no trial {}; there are {}", options.trial, results.trials));
  if (options.kind != "curve" && (!options.metric.empty() || !options.x.empty() ||
                                  options.learners.size() > (options.kind == "bound" ? 0 : 1)))
    throw InputError(fmt::format("a {} has its own axes, and is of one learner", options.kind));
  for (const std::size_t side : {options.width, options.height}) {
    if (side != 0 && (side < 200 || side > 10'000))
      throw InputError("a figure's sides have from 200 to 10000 pixels");
  }
}

}  // namespace

ScenarioSource stored_scenario(const std::filesystem::path& path, const Registry& registry) {
  return [path, &registry, loaded = std::shared_ptr<Scenario>()]() mutable -> Scenario& {
    if (!loaded) loaded = std::make_shared<Scenario>(load_scenario(path, {}, registry));
    return *loaded;
  };
}

Figure picture(const Results& results, const PlotOptions& options, const ScenarioSource& source) {
  check_options(results, options);
  std::vector<Item> learners = first_items(options.learners.empty() ? results.learners.size() : 0);
  for (const std::string& name : options.learners)
    learners.push_back(static_cast<Item>(results.require_learner(name)));
  const Cell cell{options.point, learners[0], options.trial};
  Figure figure;
  if (options.kind == "curve") figure = curves_of(results, options, learners);
  if (options.kind == "bound") figure = bound_of(tuned(source, results), results, options);
  if (options.kind == "map") figure = map_of(tuned(source, results), results, cell);
  if (options.kind == "timeline") figure = timeline_of(tuned(source, results), results, cell);
  figure.log_x = (figure.log_x || options.log.starts_with('x')) && figure.x_names.empty();
  figure.log_y = (figure.log_y || options.log.ends_with('y')) && options.kind != "timeline";
  // The legend stands beside the data, in one column, and takes none of its room.
  std::size_t longest = 0;
  for (const Figure::Layer& layer : figure.layers)
    longest = std::max(longest, printable(layer.name).size());
  figure.width = options.width > 0 ? options.width : 640 + 9 * longest;
  figure.height =
      options.height > 0
          ? options.height
          : std::max(figure.height, std::min<std::size_t>(110 + 19 * figure.layers.size(), 1200));
  return figure;
}

std::string picture_svg(const Results& results, const PlotOptions& options,
                        const ScenarioSource& source) {
  const Figure figure = picture(results, options, source);
  if (figure.empty())
    throw InputError("there is nothing to draw: no values, or none above 0 on a logarithmic axis");
  return render_svg({&figure, 1})[0];
}

}  // namespace askbench
