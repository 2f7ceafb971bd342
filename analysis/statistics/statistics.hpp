#pragma once

#include <cstddef>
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

/// A lower limit on a mean that is about normal. Values that are all equal give none.
double student_floor(std::span<const double> values, double level, double copies = 1);

}  // namespace askbench
