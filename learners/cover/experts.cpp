#include "learners/cover/experts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

std::vector<std::string> rule_names() {
  return {"normal-hedge", "modified-normal-hedge", "hedge", "second-order"};
}

}  // namespace

Parameter Experts::parameter() {
  return {"experts", types::one_of(rule_names()), types::unset(),
          "each position's learner under full information, by default normal-hedge; hedge's rate "
          "is sqrt(8 ln n / horizon)"};
}

Experts::Rule Experts::rule_named(const Value& name) {
  if (!name.given()) return Rule::normal_hedge;
  const auto names = rule_names();
  return static_cast<Rule>(std::ranges::find(names, name.text()) - names.begin());
}

Experts::Experts(std::size_t count, Rule rule, double rate, double share)
    : rule_(rule),
      rate_(rate),
      share_(share),
      regrets_(count),
      variations_(rule == Rule::second_order ? count : 0, 1) {
  weigh();
}

void Experts::update(std::span<const double> gains) {
  // Measured from one expert's gain, so that equal gains leave the regrets exactly as they were.
  const double base = gains[live_.front()];
  double excess = 0;
  for (std::size_t i = 0; i < live_.size(); ++i) excess += weights_[i] * (gains[live_[i]] - base);
  const double expected = base + excess / cumulative_.back();
  thread_local std::vector<std::uint32_t> leaders;
  leaders.resize(regrets_.size());
  const std::size_t count = add_and_list_positive(regrets_, gains, expected, leaders);
  live_.assign(leaders.begin(), leaders.begin() + static_cast<std::ptrdiff_t>(count));
  for (std::size_t v = 0; v < variations_.size(); ++v)
    variations_[v] += (gains[v] - expected) * (gains[v] - expected);
  weigh();
}

void Experts::credit(std::span<const std::uint32_t> experts, double gain) {
  for (const std::uint32_t expert : experts) regrets_[expert] += gain;
  weigh();
}

void Experts::weigh() {
  if (rule_ == Rule::hedge) {
    weigh_exponentially();
  } else {
    weigh_leaders();
  }
  cumulative_.resize(weights_.size());
  std::partial_sum(weights_.begin(), weights_.end(), cumulative_.begin());
}

// Each weight is divided by the largest exponential, which keeps them all within a double.

void Experts::weigh_exponentially() {
  const double top = std::ranges::max(regrets_);
  live_.resize(regrets_.size());
  std::iota(live_.begin(), live_.end(), 0);
  weights_.clear();
  for (const double regret : regrets_) weights_.push_back(std::exp(rate_ * (regret - top)));
  if (share_ == 0 || rate_ == 0) return;
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (std::size_t v = 0; v < weights_.size(); ++v) {
    weights_[v] =
        (1 - share_) * weights_[v] / total + share_ / static_cast<double>(weights_.size());
    regrets_[v] = std::log(weights_[v]) / rate_;
  }
}

/// Weighs only the experts with positive regret, which are the live ones, or all alike if there is
/// none.
void Experts::weigh_leaders() {
  if (live_.empty()) {
    live_.resize(regrets_.size());
    std::iota(live_.begin(), live_.end(), 0);
    weights_.assign(live_.size(), 1);
    return;
  }
  weights_.resize(live_.size());
  std::ranges::transform(live_, weights_.begin(), [&](std::uint32_t v) {
    return variations_.empty() ? regrets_[v] : regrets_[v] / variations_[v];
  });
  if (rule_ != Rule::second_order) weigh_normally();
}

void Experts::weigh_normally() {
  const double top = std::ranges::max(weights_);
  for (double& share : weights_) share /= top;
  if (rule_ == Rule::normal_hedge) {
    solve_scale();
  } else {
    exponent_ = top * top / 2;
  }
  for (double& share : weights_) share *= std::exp(exponent_ * (share * share - 1));
}

/// Newton's method, from the last solution, on ln mean exp(exponent share^2) = 1. That is convex
/// and rising, and its root lies between 1 and 1 + ln n.
void Experts::solve_scale() {
  const auto count = static_cast<double>(regrets_.size());
  for (double step = 1; std::abs(step) > 1e-8;) {
    double sum = count - static_cast<double>(weights_.size());
    double slope = 0;
    for (const double share : weights_) {
      const double term = std::exp(exponent_ * share * share);
      sum += term;
      slope += term * share * share;
    }
    step = (std::log(sum / count) - 1) * sum / slope;
    exponent_ = std::min(exponent_ - step, 1 + std::log(count));
  }
}

std::uint32_t Experts::draw(Random& random) const {
  // Above 0 and at most the total, so that the expert found has weight.
  const double point = (1 - random.uniform()) * cumulative_.back();
  // A binary search without branches, which a random point would make the CPU guess wrong.
  std::size_t first = 0;
  for (std::size_t size = cumulative_.size(); size > 1; size -= size / 2)
    first += (size / 2) * static_cast<std::size_t>(cumulative_[first + size / 2 - 1] < point);
  return live_[first];
}

double Experts::probability(std::uint32_t expert) const {
  const auto found = std::ranges::lower_bound(live_, expert);
  if (found == live_.end() || *found != expert) return 0;
  return weights_[static_cast<std::size_t>(found - live_.begin())] / cumulative_.back();
}

}  // namespace askbench
