#include "analysis/statistics/rare_losses.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/scores.hpp"
#include "analysis/statistics/statistics.hpp"

namespace askbench {

bool is_accumulating_loss(const Series& series) {
  return series.accrual == Accrual::total && series.better == Better::lower &&
         !measures_spending(series);
}

RareLosses::RareLosses(std::span<const double> losses, double rounds, double limit) {
  const Estimate loss = estimate_present({losses.begin(), losses.end()});
  // The mean of values of both signs is no measure of their spread.
  const auto is_gain = [&](double value) { return value < -1e-6 * loss.mean; };
  if (!(loss.mean > 0 && loss.deviation > 0) || std::ranges::any_of(losses, is_gain)) return;
  trials = static_cast<double>(loss.count);
  // Where no limit is known, one round may lose as much as an average trial does.
  most = std::isfinite(limit) ? limit : loss.mean * std::fmax(rounds, 1);
  relative_error = loss.standard_error() / loss.mean;
}

double RareLosses::allowance(double level, double copies) const {
  // None of it applies below the first relative error, and all of it above the second.
  constexpr double steady = 0.08;
  constexpr double unsteady = 0.12;
  const double unsteadiness =
      std::clamp((relative_error / std::sqrt(copies) - steady) / (unsteady - steady), 0.0, 1.0);
  const double unseen = 1 - std::pow(level, 1 / (copies * trials));
  return unsteadiness * unseen * unseen * most;
}

}  // namespace askbench
