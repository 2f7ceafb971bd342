#pragma once

#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "sim/claim.hpp"

namespace askbench {

/// The constant of a claim that says how many steps the horizon and the budgets allow.
inline constexpr const char* most_steps_constant = "most_steps";

/// How far each of one learner's trials came, at one point of the sweep.
class TrialEnds {
 public:
  TrialEnds(const Results& results, Cell group, const Claim& claim);

  const Results& results() const { return *results_; }
  Cell cell(std::size_t trial) const { return {group_.point, group_.learner, trial}; }
  Status status(std::size_t trial) const { return results_->status(cell(trial)); }
  const Usage& usage(std::size_t trial) const { return usages_[trial]; }

  /// The step that a trial's values at a checkpoint belong to: the checkpoint's own, unless a
  /// budget or the end of the pool came first. It is NaN if the results do not say.
  double step(std::size_t trial, std::size_t checkpoint) const;
  /// The least and the greatest of those steps at the last checkpoint.
  std::pair<double, double> last_steps() const;

 private:
  const Results* results_;
  Cell group_;
  std::vector<Usage> usages_;
  std::vector<double> limits_;  ///< The last step of a trial that was cut short, or else infinity.
};

}  // namespace askbench
