#include "sim/protocols/adaptation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/error.hpp"
#include "sim/protocols/builtin.hpp"

namespace askbench {
namespace {

constexpr std::size_t recent_points = 100;

std::string class_error_name(std::size_t index) { return fmt::format("class_error_{}", index); }

}  // namespace

Adaptation::Label Adaptation::Learner::predict_arriving(const Points& target, Item item) const {
  return predict(select_rows(target, {item})).at(0);
}

double Adaptation::Referee::loss(Label predicted, Label truth) const {
  const auto classes = static_cast<double>(setup_.classes.size());
  if (!std::isfinite(predicted)) throw IllegalMove(fmt::format("predicted {}", predicted));
  if (classes == 0) return (predicted - truth) * (predicted - truth);
  if (predicted < 0 || predicted >= classes || predicted != std::floor(predicted))
    throw IllegalMove(fmt::format("predicted class {}, but there are {}", predicted, classes));
  return predicted == truth ? 0 : 1;
}

void Adaptation::Referee::offer(std::size_t round, Learner& learner, const Oracle& oracle,
                                const Recorder& recorder) {
  const auto item = static_cast<Item>(round);
  if (std::exchange(arriving_, item) == item) return;  // The learner waited.
  learner.arrive(item);
  if (!recorder.wants("running_error") && !recorder.wants("recent_error")) return;
  recent_losses_.push_back(
      loss(learner.predict_arriving(setup_.target, item), (*oracle.truth().target_labels)[item]));
  running_loss_ += recent_losses_.back();
  if (recent_losses_.size() > recent_points) recent_losses_.pop_front();
}

void Adaptation::Referee::admit(Item item) const {
  if (item >= asked_.size())
    throw IllegalMove(fmt::format("there is no target point {} among {}", item, asked_.size()));
  if (asked_[item]) throw IllegalMove(fmt::format("target point {} has already been asked", item));
  if (arriving_ && item != *arriving_)
    throw IllegalMove(fmt::format("target point {} is arriving, not {}", *arriving_, item));
}

Adaptation::Referee::Score Adaptation::Referee::score(Item item, const Truth& /*truth*/,
                                                      std::size_t /*phase*/) {
  asked_[item] = true;
  --open_;
  return {item};
}

void Adaptation::Referee::measure(const Learner& learner, const Oracle& oracle,
                                  Recorder& recorder) {
  const Truth& truth = oracle.truth();
  measure_test(learner, truth, recorder);
  if (truth.inside && recorder.wants("inside_share")) {
    inside_ += static_cast<double>(std::ranges::count_if(unjudged_, std::cref(truth.inside)));
    judged_ += static_cast<double>(unjudged_.size());
    if (judged_ > 0) recorder.set("inside_share", inside_ / judged_);
  }
  unjudged_.clear();
  if (arriving_ && !recent_losses_.empty()) {
    recorder.set("running_error", running_loss_ / (*arriving_ + 1.0));
    recorder.set("recent_error",
                 std::accumulate(recent_losses_.begin(), recent_losses_.end(), 0.0) /
                     static_cast<double>(recent_losses_.size()));
  }
}

void Adaptation::Referee::measure_test(const Learner& learner, const Truth& truth,
                                       Recorder& recorder) {
  const auto tested = [](const Series& series) {
    return series.name.starts_with("class_error_") ||
           std::ranges::count(
               std::array{"error", "squared_error", "balanced_error", "excess_error"},
               series.name) > 0;
  };
  if (std::ranges::none_of(recorder.series(), tested) && !recorder.keeps("predictions")) return;
  const std::vector<Label>& labels = *truth.test.labels;
  predictions_ = learner.predict(truth.test.points);
  test_rows_ = truth.test_rows;
  if (predictions_.size() != labels.size())
    throw IllegalMove(
        fmt::format("{} predictions for {} points", predictions_.size(), labels.size()));
  double error = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) error += loss(predictions_[i], labels[i]);
  error /= static_cast<double>(labels.size());
  recorder.set(setup_.classes.empty() ? "squared_error" : "error", error);
  if (truth.bayes) recorder.set("excess_error", error - *truth.bayes);
  if (!setup_.classes.empty()) measure_classes(truth, recorder);
}

void Adaptation::Referee::measure_classes(const Truth& truth, Recorder& recorder) const {
  std::vector<double> members(setup_.classes.size());
  std::vector<double> wrong(members.size());
  for (std::size_t i = 0; i < predictions_.size(); ++i) {
    const Label label = (*truth.test.labels)[i];
    members[static_cast<std::size_t>(label)] += 1;
    wrong[static_cast<std::size_t>(label)] += predictions_[i] == label ? 0 : 1;
  }
  double total = 0;
  double present = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (members[index] == 0) continue;
    recorder.set(class_error_name(index), wrong[index] / members[index]);
    total += wrong[index] / members[index];
    present += 1;
  }
  recorder.set("balanced_error", total / present);
}

void Adaptation::Referee::conclude(Recorder& recorder) const {
  if (!recorder.keeps("predictions")) return;
  for (std::size_t i = 0; i < predictions_.size(); ++i) {
    recorder.keep("predictions", predictions_[i]);
    recorder.keep("test_rows", static_cast<double>(test_rows_ ? (*test_rows_)[i] : i));
  }
}

FamilyDescriptor Adaptation::descriptor() {
  using enum Better;
  return {.metrics = {{"error", "share of the test sample that the learner's predictor gets wrong",
                       true, "0", "1", lower},
                      {"balanced_error", "the mean of that over the classes in the test sample",
                       true, "0", "1", lower},
                      {"squared_error", "in regression, the mean squared error on the test sample",
                       true, "0", "", lower},
                      {"excess_error",
                       "error, or squared error, beyond the Bayes predictor's, where that is known",
                       true, "-bayes", "most_loss - bayes", lower},
                      {"running_error",
                       "in a stream, the mean error or squared error on each point as it came",
                       true, "0", "most_loss", lower, Accrual::mean},
                      {"recent_error", fmt::format("that of the last {} points", recent_points),
                       true, "0", "most_loss", lower, Accrual::mean},
                      {"inside_share",
                       "share of the queries inside the source's support; NaN if there are none",
                       true, "0", "1", lower, Accrual::mean}},
          .presentation =
              [](const Outline& outline) {
                return Presentation{{"running_error", "error", "squared_error"},
                                    outline.offers(Trait::stream) ? "step" : "queries"};
              },
          .details = {"queried", "predictions"},
          .control = "source-only",
          .may_stop = true,
          .starter = builtin_starter(name)};
}

Series Adaptation::class_error(std::size_t index, std::string_view class_name) {
  return {class_error_name(index),
          fmt::format("error on the class {}", class_name),
          false,
          "0",
          "1",
          Better::lower,
          Accrual::none,
          Writer::referee};
}

Question Adaptation::question(const Oracle& oracle, Item item, const Feedback& feedback,
                              bool margin) {
  const Setup& setup = oracle.setup();
  const auto [low, high] =
      setup.derived->get("label range", [&] { return std::ranges::minmax(*setup.source.labels); });
  return {oracle.origin(item), feedback.label, low, high, margin ? oracle.margin(item) : 1, true};
}

Value::Table Adaptation::describe(const Feedback& feedback, const Referee::Score& /*score*/) {
  const bool whole =
      std::abs(feedback.label) < 0x1p53 && feedback.label == std::floor(feedback.label);
  return {
      {"label", whole ? Value(static_cast<std::int64_t>(feedback.label)) : Value(feedback.label)}};
}

}  // namespace askbench
