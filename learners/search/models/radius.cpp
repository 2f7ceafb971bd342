#include "learners/search/models/radius.hpp"

#include <algorithm>
#include <cmath>

namespace askbench {

std::function<bool(const Value&, const Outline&)> zero_in(std::vector<std::string> keys) {
  return [keys = std::move(keys)](const Value& learner, const Outline& /*outline*/) {
    return std::ranges::any_of(keys, [&](const std::string& key) {
      const Value* value = learner.find(key);
      return value != nullptr && value->is<double>() && value->real() == 0;
    });
  };
}

Parameter ridge_parameter() {
  return {"ridge", types::real_above(0), 1.0, "the regulariser, lambda"};
}

std::vector<Parameter> radius_parameters(const std::vector<Parameter>& more) {
  using namespace types;
  const auto needs_no_theorem = [](const Value& learner, const Outline& outline) {
    return learner["radius"].is<double>() || zero_in({"scale"})(learner, outline);
  };
  std::vector<Parameter> parameters{
      ridge_parameter(),
      Parameter{"radius", either(real_from(0), one_of({"theory", "dani", "rusmevichientong"})),
                "theory", "a number, or a theorem's radius with R, S and L from the oracle"}
          .idle_if(zero_in({"scale"}), "`scale` is 0"),
      Parameter{"scale", real_from(0), 1.0, "a factor on the radius"}.idle_if(zero_in({"radius"}),
                                                                              "`radius` is 0"),
      Parameter{"delta", share(), 0.05, "a theorem's chance of failing"}.idle_if(
          needs_no_theorem, "`radius` is a number or `scale` is 0")};
  parameters.insert(parameters.end(), more.begin(), more.end());
  return parameters;
}

double theory_radius(const Search::Rewards& rewards, double ridge, double delta, double log_det) {
  return rewards.noise_bound * std::sqrt(log_det + 2 * -std::log(delta)) +
         std::sqrt(ridge) * rewards.theta_bound;
}

// The three theorems, as Abbasi-Yadkori, Pál and Szepesvári (2011) state them. In round t,
// t - 1 observations have been made.
Radius chosen_radius(const Briefing<Search>& briefing) {
  const Parameters& parameters = briefing.parameters;
  const Value& radius = parameters["radius"];
  const double scale = parameters["scale"].real();
  if (radius.is<double>())
    return [value = scale * radius.real()](const Regression&) { return value; };

  const double ridge = parameters["ridge"].real();
  const double noise = briefing.setup.rewards.noise_bound;
  const double bias = std::sqrt(ridge) * briefing.setup.rewards.theta_bound;
  const double confidence = -std::log(parameters["delta"].real());
  if (radius.text() == "theory") {
    return [=, rewards = briefing.setup.rewards,
            delta = parameters["delta"].real()](const Regression& state) {
      return scale * theory_radius(rewards, ridge, delta, state.log_det());
    };
  }
  const bool dani = radius.text() == "dani";
  const double longest = dani ? 0 : briefing.setup.lengths().longest;
  return [=](const Regression& state) {
    const auto d = static_cast<double>(state.arms().columns());
    const double log_t = std::log(static_cast<double>(state.observations() + 1));
    const double log_term = 2 * log_t + confidence;  // ln(t^2 / delta)
    if (dani)
      return scale * noise * std::max(std::sqrt(128 * d * log_t * log_term), 8 * log_term / 3);
    const double kappa_squared = 3 + 2 * std::log(longest * longest / ridge + d);
    return scale * (2 * kappa_squared * noise * std::sqrt(log_t * (d * log_t + log_term)) + bias);
  };
}

}  // namespace askbench
