#pragma once

#include <functional>

#include "learners/search/models/regression.hpp"

namespace askbench {

/// The confidence radius that goes with a state of the regression.
using Radius = std::function<double(const Regression&)>;

/// For `Parameter::idle_if`: whether the learner has one of these keys, and it is 0.
std::function<bool(const Value&, const Outline&)> zero_in(std::vector<std::string> keys);

Parameter ridge_parameter();
/// `ridge`, `radius`, `scale` and `delta`, followed by `more`.
std::vector<Parameter> radius_parameters(const std::vector<Parameter>& more = {});

/// R sqrt(ln(det V / ridge^d) + 2 ln(1 / delta)) + sqrt(ridge) S
double theory_radius(const Search::Rewards& rewards, double ridge, double delta, double log_det);

/// The radius that those parameters choose, with R, S and L from the set-up.
Radius chosen_radius(const Briefing<Search>& briefing);

}  // namespace askbench
