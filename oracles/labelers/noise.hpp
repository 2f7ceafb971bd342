#pragma once

#include <cmath>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// Between an answer and the index of its class.
std::size_t class_of(double answer, const Question& question, const Answers& answers);
double answer_for(std::size_t index, const Question& question, const Answers& answers);

/// How one labeler gets answers wrong.
class Noise {
 public:
  static std::vector<Parameter> parameters();
  /// Refuses a setting unless the oracle's answers are single values.
  static void require_values(const Value& setting, const Answers& answers);

  /// Refuses any noise that this oracle's answers cannot take.
  Noise(const Parameters& labeler, const Outline& outline);

  bool none() const {
    return flip_ + boundary_ + spam_ + scale_ == 0 && half_life_ == HUGE_VAL && confusion_.empty();
  }
  bool need_margins() const { return boundary_ > 0; }
  /// Whether every answer is still one of the classes.
  bool keeps_classes() const { return !answers_.classes.empty() && scale_ == 0; }

  /// `worked` is how many tasks the labeler has done in this shift.
  double answer(const Question& question, double worked, Random& random) const;

 private:
  double misclassified(const Question& question, bool careless, Random& random) const;

  Answers answers_;
  double flip_;
  double boundary_;
  double spam_;
  double scale_;
  double degrees_ = 0;  ///< Of Student's t; 0 for a Gaussian.
  double half_life_ = HUGE_VAL;
  std::vector<std::vector<double>> confusion_;
};

/// Changes merged answers where that hurts, until its budget is spent: a class costs 1, and a
/// number as much as it is moved. It lowers a prized reward to the least, and makes a label the
/// next class.
class Adversary {
 public:
  explicit Adversary(double budget) : left_(budget) {}

  double corrupt(double answer, const Question& question, const Answers& answers, bool classes);

 private:
  double left_;
};

}  // namespace askbench
