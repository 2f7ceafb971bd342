#include "analysis/checks/claim_sides.hpp"

#include <fmt/core.h>

#include "analysis/checks/formula.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

/// Works out formulas on one learner's trials, or on those of a stand-in wherever that has the
/// series.
struct Evaluator {
  const Results& results;
  const Claim& claim;
  Cell group;
  std::span<const std::size_t> checkpoints;
  StandIn stand_in{};

  struct Source {
    const Results::Metric* metric = nullptr;
    std::size_t learner = 0;
  };

  Source source_of(const std::string& name) const {
    if (name == "step" || claim.constants.contains(name)) return {};
    const Results::Metric* theirs =
        stand_in.results == nullptr ? nullptr : stand_in.results->metric(name);
    if (theirs != nullptr && theirs->recorded_by(stand_in.learner))
      return {theirs, stand_in.learner};
    return {&results.require_metric(name), group.learner};
  }

  Grid operator()(const std::string& text, double sign = 1) const {
    Grid grid(checkpoints.size(), std::vector(results.trials, std::nan("")));
    if (text.empty()) return grid;
    Formula formula(text);
    std::vector<Source> sources;
    for (const std::string& name : formula.names()) {
      const auto constant = claim.constants.find(name);
      if (constant != claim.constants.end()) formula.arguments()[sources.size()] = constant->second;
      sources.push_back(source_of(name));
    }
    for (Cell cell = group; cell.trial < results.trials; ++cell.trial) {
      for (std::size_t i = 0; i < checkpoints.size(); ++i) {
        if (load(formula, sources, cell, checkpoints[i])) grid[i][cell.trial] = sign * formula();
      }
    }
    return grid;
  }

  /// Returns whether every series has a value; max() and comparisons would hide one that has none.
  bool load(Formula& formula, std::span<const Source> sources, const Cell& cell,
            std::size_t checkpoint) const {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      double& argument = formula.arguments()[i];
      if (const auto [metric, learner] = sources[i]; metric != nullptr)
        argument = metric->row({cell.point, learner, cell.trial})[checkpoint];
      if (formula.names()[i] == "step")
        argument = static_cast<double>(results.steps_at(cell.point)[checkpoint]);
      if (std::isnan(argument)) return false;
    }
    return true;
  }
};

Grid difference(Grid left, const Grid& right) {
  for (std::size_t i = 0; i < left.size(); ++i)
    std::ranges::transform(left[i], right[i], left[i].begin(), std::minus{});
  return left;
}

}  // namespace

std::vector<std::size_t> tested_checkpoints(const Results& results, const Claim& claim,
                                            std::size_t point) {
  const auto steps = results.steps_at(point);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < steps.size() && (i == 0 || steps[i] > steps[i - 1]); ++i) {
    if (steps[i] == steps.back() ||
        (claim.every_step && std::cmp_greater_equal(steps[i], claim.from_step)))
      chosen.push_back(i);
  }
  return chosen;
}

std::size_t Sides::count_gaps(const Results& results, const Claim& claim, std::size_t point) const {
  std::size_t count = 0;
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    bool lacking = !has_values(results.status({point, claim.learner, trial}));
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double value = observed[i][trial];
      lacking = lacking || std::isnan(value) || std::isnan(bound[i][trial]);
      const double slack = 1e-9 * std::abs(value) + 1e-12;
      if (value > worst[i][trial] + slack || value < best[i][trial] - slack) {
        throw InputError(
            fmt::format("{} is {} at step {} of trial {}, outside the range that the check assumes",
                        claim.observed, sign * value, steps[i], trial));
      }
    }
    count += lacking ? 1 : 0;
  }
  return count;
}

Sides::Sides(const Results& results, const Claim& claim, std::size_t point, StandIn stand_in)
    : sign(claim.at_most ? 1 : -1) {
  const std::vector<std::size_t> checkpoints = tested_checkpoints(results, claim, point);
  for (const std::size_t checkpoint : checkpoints)
    steps.push_back(results.steps_at(point)[checkpoint]);
  const Evaluator own{results, claim, {point, claim.learner}, checkpoints, stand_in};
  observed = own(claim.observed, sign);
  best = own(claim.at_most ? claim.least : claim.most, sign);
  worst = own(claim.at_most ? claim.most : claim.least, sign);
  if (claim.rival) {
    const Grid other =
        Evaluator{results, claim, {point, *claim.rival}, checkpoints}(claim.observed, sign);
    observed = claim.higher_is_better ? difference(observed, other) : difference(other, observed);
    std::tie(best, worst) = std::pair(difference(best, worst), difference(worst, best));
  }
  bound = own(claim.bound, sign);
  lenient = claim.lenient_bound.empty() ? bound : own(claim.lenient_bound, sign);
  strictest = own(claim.strictest_bound, sign);

  gaps = count_gaps(results, claim, point);
  const Evaluator at_end{results, claim, own.group, std::span(checkpoints).last(1)};
  for (const auto& [formula, failure] : claim.premises) {
    const std::vector<double> values = at_end(formula)[0];
    for (std::size_t trial = 0; trial < results.trials && unmet.empty(); ++trial) {
      if (has_values(results.status({point, claim.learner, trial})) &&
          !(std::abs(values[trial]) > 0))
        unmet = failure;
    }
  }
}

}  // namespace askbench
