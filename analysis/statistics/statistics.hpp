#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace askbench {

/// The mean of independent values. What too few values cannot tell is NaN.
struct Estimate {
  std::size_t count = 0;
  double mean = 0;
  double deviation = 0;  ///< The sample standard deviation.
  double margin = 0;     ///< Half the width of Student's 95% interval for the mean.

  double standard_error() const;
};

Estimate estimate_mean(std::span<const double> values);

/// The same of the values that are not NaN.
Estimate estimate_present(std::vector<double> values);

/// The place of a value among some that include it, from 1 for the least. Equals share their
/// places.
double rank_among(std::span<const double> values, double value);

/// What Student's t with these degrees of freedom exceeds with this chance.
double student_quantile(double degrees, double chance);
double student_tail(double degrees, double t);

// Each of these limits is wrong with a chance of at most `level`. `copies` asks what the limit
// would be for a sample like this one but so many times as large.

/// A lower limit on a chance (Clopper and Pearson, 1934).
double binomial_floor(std::size_t hits, std::size_t trials, double level, double copies = 1);

/// A lower limit on the mean of values that are never below 0, whatever their distribution. It is
/// the largest mean against which a bettor would have multiplied their money by 1 / level
/// (Waudby-Smith and Ramdas, 2024), here spreading it over fixed stakes so that the order of the
/// values does not matter.
double betting_floor(std::span<const double> values, double level, double copies = 1);
/// Whether that limit is above `mean`, which is much quicker to tell.
bool betting_exceeds(std::span<const double> values, double mean, double level, double copies = 1);

/// How far skew widens a lower limit on the mean of n values: by (2 t^2 + 1) / n times this, where
/// t is Student's quantile. That is the Cornish-Fisher term (Johnson, 1978) for a skewness far
/// above the sample's, because a sample that misses a rare bad trial looks symmetric.
///
/// If the values are one learner's leads over another, only its own bad trials can lower the mean,
/// so most of the widening scales with `own_deviation`, the standard deviation of its own values.
double skew_allowance(std::span<const double> values, double own_deviation);

/// Student's lower limit on a mean, widened by that. Fewer than 10 values give none, nor do equal
/// ones.
double skew_floor(std::span<const double> values, double level, double copies = 1,
                  double own_deviation = std::numeric_limits<double>::infinity());

}  // namespace askbench
