#include "analysis/statistics/statistics.hpp"

#include <algorithm>
#include <array>
#include <boost/accumulators/accumulators.hpp>
#include <boost/accumulators/statistics/stats.hpp>
#include <boost/accumulators/statistics/variance.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <limits>

namespace askbench {

Estimate estimate_mean(std::span<const double> values) {
  namespace acc = boost::accumulators;
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  Estimate estimate{values.size(), unknown, unknown, unknown};
  if (values.empty()) return estimate;
  // Measured from the first value, so that equal values have exactly that mean and no deviation.
  const double origin = std::isfinite(values[0]) ? values[0] : 0;
  acc::accumulator_set<double, acc::stats<acc::tag::mean, acc::tag::variance>> moments;
  for (const double value : values) moments(value - origin);
  estimate.mean = origin + acc::mean(moments);
  if (values.size() == 1) return estimate;
  const auto count = static_cast<double>(values.size());
  estimate.deviation = std::sqrt(acc::variance(moments) * count / (count - 1));
  estimate.margin = student_quantile(count - 1, 0.025) * estimate.standard_error();
  return estimate;
}

Estimate estimate_present(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return estimate_mean(values);
}

double Estimate::standard_error() const {
  return deviation / std::sqrt(static_cast<double>(count));
}

double rank_among(std::span<const double> values, double value) {
  const auto less = std::ranges::count_if(values, [=](double other) { return other < value; });
  return static_cast<double>(less) + static_cast<double>(std::ranges::count(values, value) + 1) / 2;
}

double student_quantile(double degrees, double chance) {
  // A summary asks for the same one again and again, and it takes many microseconds.
  thread_local std::array<double, 3> last{};
  if (last[0] != degrees || last[1] != chance)
    last = {degrees, chance, quantile(complement(boost::math::students_t(degrees), chance))};
  return last[2];
}

double student_tail(double degrees, double t) {
  return cdf(complement(boost::math::students_t(degrees), t));
}

double binomial_floor(std::size_t hits, std::size_t trials, double level, double copies) {
  // Boost would work in long double, which is several times slower.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  if (hits == 0) return 0;
  return boost::math::ibeta_inv(copies * static_cast<double>(hits),
                                copies * static_cast<double>(trials - hits) + 1, level, InDouble());
}

bool betting_exceeds(std::span<const double> values, double mean, double level, double copies) {
  if (mean <= 0) return mean < 0 || std::ranges::max(values) > 0;
  // Stake i gets the share 2 / (i + 2) - 2 / (i + 3) of the money; those sum to less than 1.
  double wealth = 0;
  for (int i = 0; i < 16; ++i) {
    const double stake = i == 0 ? 1 : 0.75 * std::pow(0.6, i - 1);
    double growth = 0;
    for (const double value : values) growth += std::log1p(stake * (value / mean - 1));
    wealth += 2.0 / ((i + 2) * (i + 3)) * std::exp(copies * growth);
    if (wealth * level >= 1) return true;
  }
  return false;
}

double betting_floor(std::span<const double> values, double level, double copies) {
  double low = 0;
  double high = estimate_mean(values).mean;
  for (int halving = 0; halving < 24; ++halving) {
    const double middle = (low + high) / 2;
    (betting_exceeds(values, middle, level, copies) ? low : high) = middle;
  }
  return low;
}

double skew_allowance(std::span<const double> values, double own_deviation) {
  const Estimate estimate = estimate_mean(values);
  if (!(estimate.deviation > 0)) return 0;
  double skewness = 0;
  for (const double value : values) {
    const double score = (value - estimate.mean) / estimate.deviation;
    skewness += score * score * score;
  }
  const auto size = static_cast<double>(values.size());
  skewness *= std::pow(size / (size - 1), 1.5) / size;
  // These factors were fitted to resampled regret; docs/checks.md has the rates that they give.
  const double assumed_skewness = 2 + 3 * std::max(0.0, -skewness);
  const double tail = estimate.deviation + 4 * std::min(estimate.deviation, own_deviation);
  return assumed_skewness * tail / 6;
}

double skew_floor(std::span<const double> values, double level, double copies,
                  double own_deviation) {
  constexpr double fewest_values = 10;
  const Estimate estimate = estimate_mean(values);
  const double count = copies * static_cast<double>(values.size());
  if (!(estimate.deviation > 0) || count < fewest_values) return -HUGE_VAL;
  const double t = student_quantile(count - 1, level);
  return estimate.mean - t * estimate.deviation / std::sqrt(count) -
         (2 * t * t + 1) / count * skew_allowance(values, own_deviation);
}

}  // namespace askbench
