#include "analysis/statistics/contrast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/tools/toms748_solve.hpp>

namespace askbench {
namespace {

int sign_of(double value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

int direction_of(const Series& series) {
  if (series.better == Better::neither) return 0;
  return higher_is_better(series) ? 1 : -1;
}

/// A value over fewer rounds is compared as it stands. The learners' terms then differ, so the
/// comparison names no winner.
bool comparable(const TrialScore& score) {
  return score.scored() || score.kind == TrialScore::Kind::fewer_rounds;
}

std::vector<double> comparable_values(const TrialScores& scores) {
  std::vector<double> values(scores.size());
  std::ranges::transform(scores, values.begin(), [](const TrialScore& score) {
    return comparable(score) ? score.value : std::nan("");
  });
  return values;
}

std::array<TrialScores, 2> held_pair(const Series& series, TrialScores first, TrialScores second) {
  const std::size_t trials = std::min(first.size(), second.size());
  std::array pair{std::move(first), std::move(second)};
  for (TrialScores& scores : pair) scores.resize(trials);
  for (std::size_t trial = 0; trial < trials; ++trial) {
    if (pair[0][trial].kind == TrialScore::Kind::absent ||
        pair[1][trial].kind == TrialScore::Kind::absent)
      pair[0][trial] = pair[1][trial] = {};
  }
  hold_against_rivals(series, pair);
  return pair;
}

/// 1 if only the first finished a trial, -1 if only the second, and otherwise 0.
int sole_finisher(const TrialScore& first, const TrialScore& second) {
  return (comparable(first) ? 1 : 0) - (comparable(second) ? 1 : 0);
}

/// The exact two-sided test that a lead is as likely to be positive as negative.
struct SignTest {
  explicit SignTest(std::span<const int> leads)
      : wins(std::ranges::count_if(leads, [](int lead) { return lead > 0; })),
        losses(std::ranges::count_if(leads, [](int lead) { return lead < 0; })) {}

  int leader() const { return sign_of(static_cast<double>(wins - losses)); }
  double p() const {
    if (wins == losses) return 1;
    return 2 * boost::math::ibeta(static_cast<double>(std::max(wins, losses)),
                                  static_cast<double>(std::min(wins, losses) + 1), 0.5);
  }

  std::ptrdiff_t wins;
  std::ptrdiff_t losses;
};

}  // namespace

Contrast::Contrast(const Series& series, TrialScores first, TrialScores second, std::size_t tasks,
                   std::array<RareLosses, 2> rare)
    : scores_(held_pair(series, std::move(first), std::move(second))),
      paired_(comparable_values(scores_[0]), comparable_values(scores_[1]), tasks),
      direction_(direction_of(series)),
      by_signs_(!std::ranges::equal(scores_[0], scores_[1], {}, comparable, comparable)),
      rare_(rare) {
  if (by_signs_) {
    test_signs(series, tasks);
  } else {
    test_means();
  }
}

void Contrast::test_means() {
  units_ = paired_.difference.count;
  remark_ = paired_.remark;
  leader_ = direction_ * sign_of(paired_.difference.mean);
  p_ = paired_.p;
  varies_ = paired_.varies();
  if (!varies_) return;
  const Estimate& gap = paired_.difference;
  std::vector<double> gaps = paired_.gaps;
  for (const std::size_t end : {0, 1}) {
    // Each end of the interval allows for rare bad trials that the sample lacks, of the learner
    // whose bad trials would move the difference that way. Half its deviation is enough for a
    // difference; docs/comparing.md has the measured rates.
    const TrialScores& exposed = scores_.at((end == 0) == (direction_ > 0) ? 0 : 1);
    const double own =
        direction_ == 0 ? gap.deviation : estimate_present(comparable_values(exposed)).deviation;
    allowances_.at(end) =
        skew_allowance(gaps, std::min(own, gap.deviation) / 2) / static_cast<double>(units_);
    for (double& each : gaps) each = -each;
  }
  // The p-value is the level at which the interval touches 0.
  const auto tail = [&](double t) { return student_tail(static_cast<double>(units_ - 1), t); };
  const auto overlap = [&](double t) {
    return margin(gap.mean > 0 ? 0 : 1, t, tail(t)) - std::abs(gap.mean);
  };
  p_ = 1;
  if (overlap(0) >= 0) return;
  std::uintmax_t most_tries = 100;
  const auto bracket =
      boost::math::tools::toms748_solve(overlap, 0.0, 2 * std::abs(gap.mean) / gap.standard_error(),
                                        boost::math::tools::eps_tolerance<double>(40), most_tries);
  p_ = 2 * tail(bracket.first);
}

double Contrast::margin(std::size_t end, double alpha) const {
  if (!varies_) return std::nan("");
  return margin(end, student_quantile(static_cast<double>(units_ - 1), alpha / 2), alpha / 2);
}

double Contrast::margin(std::size_t end, double t, double level) const {
  return t * paired_.difference.standard_error() + (2 * t * t + 1) * allowances_.at(end) +
         rare_.at(1 - end).allowance(level);
}

void Contrast::test_signs(const Series& series, std::size_t tasks) {
  if (direction_ == 0) return;
  const std::size_t trials = scores_[0].size();
  std::vector<int> finishes(by_task() ? std::min(tasks, trials) : trials);
  std::vector<int> wins(finishes.size());
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const TrialScore& first = scores_[0][trial];
    const TrialScore& second = scores_[1][trial];
    const int finisher = sole_finisher(first, second);
    finishes[trial % finishes.size()] += finisher;
    wins[trial % wins.size()] += comparable(first) && comparable(second)
                                     ? direction_ * sign_of(first.value - second.value)
                                     : finisher;
  }
  const auto absent = std::ranges::count(scores_[0], TrialScore::Kind::absent, &TrialScore::kind);
  units_ = std::min(wins.size(), trials - static_cast<std::size_t>(absent));
  const SignTest finishing(finishes);
  const SignTest winning(wins);
  const std::vector<double> ranks = rank_learners(series, {scores_[0], scores_[1]}, direction_ > 0);
  leader_ = sign_of(ranks[1] - ranks[0]);
  const auto p_of = [&](const SignTest& test) { return test.leader() == leader_ ? test.p() : 1; };
  p_ = std::min(1.0, 2 * std::min(p_of(finishing), p_of(winning)));
  remark_ = fmt::format("by the sign test, {} {} to {}", winning.wins,
                        by_task() ? "tasks" : "trials", winning.losses);
}

Contrast::Finding Contrast::finding(double alpha) const {
  if (!varies_) return {.favours = p_ < alpha ? leader_ : 0};
  Finding found{difference() - margin(0, alpha), difference() + margin(1, alpha)};
  found.favours = found.low > 0 || found.high < 0 ? leader_ : 0;
  return found;
}

double Contrast::detectable(double alpha) const {
  // Four normal values in five lie less than this many standard deviations below their mean.
  constexpr double four_in_five = 0.8416;
  return margin(direction_ > 0 ? 1 : 0, alpha) + four_in_five * paired_.difference.standard_error();
}

}  // namespace askbench
