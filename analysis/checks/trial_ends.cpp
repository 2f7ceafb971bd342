#include "analysis/checks/trial_ends.hpp"

#include <cmath>

namespace askbench {

TrialEnds::TrialEnds(const Results& results, Cell group, const Claim& claim)
    : results_(&results), group_(group), limits_(results.trials, HUGE_VAL) {
  const bool may_stop = results.about("may_stop") == "true";
  const auto most_steps = claim.constants.find(most_steps_constant);
  usages_.reserve(results.trials);
  for (std::size_t trial = 0; trial < results.trials; ++trial) {
    const Usage& used = usages_.emplace_back(results.usage(cell(trial)));
    const Status ending = status(trial);
    if (ending == Status::done && may_stop) {
      // A learner that needs no more labels is as good at every later step that it was allowed.
      if (most_steps != claim.constants.end()) limits_[trial] = most_steps->second;
    } else if (ending == Status::budget || ending == Status::done) {
      limits_[trial] = used.steps;
    }
  }
}

double TrialEnds::step(std::size_t trial, std::size_t checkpoint) const {
  const auto planned = static_cast<double>(results_->steps_at(group_.point)[checkpoint]);
  return planned <= limits_[trial] ? planned : limits_[trial];
}

std::pair<double, double> TrialEnds::last_steps() const {
  const auto horizon = static_cast<double>(results_->steps_at(group_.point).back());
  std::pair range(horizon, 0.0);
  for (const double limit : limits_) {
    const double last = std::fmin(limit, horizon);
    range = {std::min(range.first, last), std::max(range.second, last)};
  }
  return range;
}

}  // namespace askbench
