#pragma once

#include <span>

#include "sim/series.hpp"

namespace askbench {

/// Whether a series sums what a learner loses by its choices, as regret does.
bool is_accumulating_loss(const Series& series);

/// What trials that a sample lacks could add to the mean of a loss that accumulates.
///
/// A learner that now and then settles on a poor choice loses in every round of that trial, and a
/// sample with no such trial gives no sign of their size. With a chance of `level`, n trials all
/// miss a share q = 1 - level^(1/n) of the possible ones. So the mean may be higher by q times
/// their loss, which is taken to be q times the most that can be lost. Even the good trials of such
/// a learner differ widely, so none of this applies to losses that are steady. The rule was fitted
/// to resampled regret; docs/checks.md has the rates that it gives.
struct RareLosses {
  /// Allows for none.
  RareLosses() = default;
  /// `losses` are one learner's, over so many rounds, and NaN where a trial has none. `limit` is
  /// the most that a trial can lose, or NaN if that is not known.
  RareLosses(std::span<const double> losses, double rounds, double limit);

  /// `copies` asks what it would be for a sample so many times as large.
  double allowance(double level, double copies = 1) const;

  double trials = 1;
  double most = 0;
  double relative_error = 0;  ///< The standard error of the mean loss, as a share of that mean.
};

}  // namespace askbench
