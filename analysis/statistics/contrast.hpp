#pragma once

#include <array>
#include <string>

#include "analysis/statistics/paired.hpp"
#include "analysis/statistics/rare_losses.hpp"
#include "analysis/statistics/scores.hpp"

namespace askbench {

/// The test of one learner's trials against another's.
///
/// If they finished the same trials, it is a test of the mean difference that allows for skew, and
/// for rare large losses. Otherwise that mean does not exist, and exact sign tests ask who finished
/// more trials and who won more, an unfinished trial losing to any finished one. Winning more
/// counts only for the learner that also ranks ahead, or giving up the hard trials would pay.
class Contrast {
 public:
  /// What the test shows when it may err with a given chance. The interval and the finding agree.
  struct Finding {
    double low = std::nan("");
    double high = std::nan("");
    int favours = 0;  ///< 1 for the first learner, -1 for the second, and 0 for neither.
  };

  /// `tasks` is the length of the trials' cycle, or 0. `rare` allows for trials that each
  /// learner's sample lacks.
  Contrast(const Series& series, TrialScores first, TrialScores second, std::size_t tasks,
           std::array<RareLosses, 2> rare = {});

  /// `alpha` is shared between the two sides.
  Finding finding(double alpha) const;
  /// How much worse the first must truly be for such a test to find it about four times in five.
  double detectable(double alpha) const;

  /// The trials that both have, held against each other.
  const TrialScores& scores(std::size_t side) const { return scores_.at(side); }
  bool by_task() const { return paired_.by_task; }
  /// The trials or tasks that the test rests on.
  std::size_t units() const { return units_; }
  /// The first's mean less the second's; NaN if they did not finish the same trials.
  double difference() const { return by_signs_ ? std::nan("") : paired_.difference.mean; }
  double p() const { return p_; }  ///< Two-sided; NaN if there is no test.
  const std::string& remark() const { return remark_; }

 private:
  /// The distance from the mean difference to the interval's lower (0) or upper (1) end.
  double margin(std::size_t end, double alpha) const;
  /// The same, given Student's quantile and the chance that it is exceeded.
  double margin(std::size_t end, double t, double level) const;
  void test_means();
  void test_signs(const Series& series, std::size_t tasks);

  std::array<TrialScores, 2> scores_;
  Paired paired_;
  int direction_;  ///< 1 if higher is better, -1 if lower is, and 0 if neither.
  bool by_signs_ = false;
  bool varies_ = false;  ///< Whether the differences vary, and so have an interval.
  /// How far skew widens the interval below the mean difference, and above it.
  std::array<double, 2> allowances_{};
  std::array<RareLosses, 2> rare_;  ///< The first's widen it above, and the second's below.
  int leader_ = 0;                  ///< Whom a significant result would favour.
  std::size_t units_ = 0;
  double p_ = std::nan("");
  std::string remark_;
};

}  // namespace askbench
