#include "oracles/labelers/noise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/student_t_distribution.hpp>
#include <cmath>

namespace askbench {
namespace {

std::vector<std::vector<double>> confusion_of(const Value& matrix, std::size_t classes) {
  if (matrix.list().size() != classes)
    matrix.expected(fmt::format("{} rows, one for each class", classes));
  std::vector<std::vector<double>> rows;
  for (const Value& row : matrix.list()) {
    const std::vector<double>& chances = rows.emplace_back(row.reals());
    if (chances.size() != classes ||
        std::abs(std::accumulate(chances.begin(), chances.end(), -1.0)) > 1e-6)
      row.expected(fmt::format("{} chances whose sum is 1", classes));
  }
  return rows;
}

}  // namespace

std::size_t class_of(double answer, const Question& question, const Answers& answers) {
  if (answers.numeric) return answer == question.high ? 1 : 0;
  return static_cast<std::size_t>(answer);
}

double answer_for(std::size_t index, const Question& question, const Answers& answers) {
  if (answers.numeric) return index == 1 ? question.high : question.low;
  return static_cast<double>(index);
}

std::vector<Parameter> Noise::parameters() {
  using namespace types;
  return {
      {"flip", chance(), 0.0, "the chance of naming another class, each alike"},
      {"confusion", list_of(list_of(chance())), unset(),
       "for each true class, the chance of each answer"},
      {"boundary", chance(), 0.0,
       "a further chance of a flip on the boundary between classes, falling to 0 far from it"},
      {"noise", real_from(0), 0.0, "the deviation of Gaussian noise on a reward or a real label"},
      Parameter{
          "tail", real_from(1), unset(),
          "makes that noise Student's t with so many degrees of freedom, and `noise` its scale"}
          .idle_if(
              [](const Value& labeler, const Outline&) { return labeler["noise"].real() == 0; },
              "there is no `noise`"),
      {"spam", chance(), 0.0, "the chance of a uniformly random answer; 1 for a spammer"},
      {"fatigue", real_above(0), unset(),
       "the chance of taking care halves with every so many tasks in a shift"}};
}

void Noise::require_values(const Value& setting, const Answers& answers) {
  if (answers.classes.empty() && !answers.numeric) {
    setting.refuse(
        "this oracle answers with objectives, which would not stay submodular if altered or "
        "merged; its "
        "labelers can be slow, costly or absent, but not wrong");
  }
}

Noise::Noise(const Parameters& labeler, const Outline& outline)
    : answers_(outline.answers),
      flip_(labeler["flip"].real()),
      boundary_(labeler["boundary"].real()),
      spam_(labeler["spam"].real()),
      scale_(labeler["noise"].real()) {
  const auto used = [&](const std::string& key) {
    return labeler[key].is<double>() ? labeler[key].real() > 0 : labeler[key].given();
  };
  for (const Parameter& each : parameters()) {
    if (used(each.name)) require_values(labeler[each.name], answers_);
  }
  for (const char* key : {"flip", "confusion", "boundary"}) {
    if (used(key) && answers_.classes.size() < 2)
      labeler[key].refuse(
          "this oracle's answers are not among two or more classes; numbers take `noise`");
  }
  if (used("boundary") && !outline.offers(Trait::margins))
    labeler["boundary"].refuse("this oracle knows no boundary between its classes");
  if (used("noise") && !answers_.numeric)
    labeler["noise"].refuse("this oracle's answers are classes, which take `flip`");
  if (used("tail")) degrees_ = labeler["tail"].real();
  if (used("fatigue")) half_life_ = labeler["fatigue"].real();
  if (used("confusion")) confusion_ = confusion_of(labeler["confusion"], answers_.classes.size());
}

double Noise::answer(const Question& question, double worked, Random& random) const {
  const bool careless = random.uniform() >= (1 - spam_) * std::exp2(-worked / half_life_);
  double answer = question.answer;
  if (!answers_.classes.empty()) {
    answer = misclassified(question, careless, random);
  } else if (careless) {
    answer = question.low + random.uniform() * (question.high - question.low);
  }
  if (scale_ == 0) return answer;
  return answer + scale_ * (degrees_ > 0
                                ? boost::random::student_t_distribution<double>(degrees_)(random)
                                : random.normal());
}

double Noise::misclassified(const Question& question, bool careless, Random& random) const {
  const std::size_t classes = answers_.classes.size();
  std::size_t index = class_of(question.answer, question, answers_);
  if (!confusion_.empty()) index = random.weighted(confusion_[index]);
  if (random.uniform() >= (1 - flip_) * (1 - boundary_ * (1 - question.margin)))
    index = (index + 1 + random.below(classes - 1)) % classes;
  return answer_for(careless ? random.below(classes) : index, question, answers_);
}

double Adversary::corrupt(double answer, const Question& question, const Answers& answers,
                          bool classes) {
  if (!question.prized || left_ <= 0) return answer;
  if (!classes) {
    const double lowered = std::clamp(answer - question.low, 0.0, left_);
    left_ -= lowered;
    return answer - lowered;
  }
  const double wrong =
      answers.numeric ? question.low
                      : std::fmod(question.answer + 1, static_cast<double>(answers.classes.size()));
  if (left_ < 1 || answer != question.answer || wrong == answer) return answer;
  left_ -= 1;
  return wrong;
}

}  // namespace askbench
