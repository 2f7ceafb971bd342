#include "scenarios/judge/pictures.hpp"

#include <fmt/core.h>

#include "analysis/figures/curves.hpp"
#include "scenarios/judge/map_picture.hpp"
#include "scenarios/judge/stored_checks.hpp"
#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

Figure bound_of(const ScenarioSource& source, const Results& results, const PlotOptions& options) {
  const std::vector<Check> checks = stored_checks(results, source).checks;
  if (options.check >= checks.size())
    throw InputError(
        fmt::format("there is no check {}; the scenario has {}", options.check, checks.size()));
  const Claim& claim = checks[options.check].claims[options.point];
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

Figure picture(const Results& results, const PlotOptions& options, const ScenarioSource& source) {
  check_options(results, options);
  std::vector<Item> learners = first_items(options.learners.empty() ? results.learners.size() : 0);
  for (const std::string& name : options.learners)
    learners.push_back(static_cast<Item>(results.require_learner(name)));
  const Cell cell{options.point, learners[0], options.trial};
  Figure figure;
  if (options.kind == "curve") figure = curves_of(results, options, learners);
  if (options.kind == "bound") figure = bound_of(source, results, options);
  if (options.kind == "map") figure = map_picture(source, results, cell);
  if (options.kind == "timeline") figure = timeline_picture(source, results, cell);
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
