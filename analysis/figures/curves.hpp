#pragma once

// The figures that a results file holds all that is needed for. Bands are Student's 95% intervals.

#include "analysis/figures/figure.hpp"
#include "analysis/results.hpp"
#include "sim/claim.hpp"

namespace askbench {

/// The x axis on which a family's curves are usually read.
std::string usual_axis(const Results& results);

/// A metric's mean at each checkpoint of one point, against `step` or the mean of another metric.
/// A curve ends where its learner stopped, unless the axis is `step` and the metric still has a
/// meaning after that. The legend counts the unfinished trials.
Figure learning_curves(const Results& results, const Results::Metric& metric,
                       const std::string& axis, std::size_t point, std::span<const Item> learners);

/// A metric's final mean against a swept key. Keys that are not linked to it stay as they are at
/// `point`.
Figure sweep_curves(const Results& results, const Results::Metric& metric, const SweptKey& key,
                    std::size_t point, std::span<const Item> learners);

/// What a claim speaks of, under its bound.
Figure bound_curves(const Results& results, Claim claim, std::size_t point);

/// A claim on how a metric grows with a swept key, beside a line of the slope that it allows.
Figure swept_exponent(const Results& results, const Claim& claim, const SweptKey& key,
                      std::size_t point);

}  // namespace askbench
