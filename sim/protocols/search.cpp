#include "sim/protocols/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/error.hpp"
#include "sim/protocols/builtin.hpp"

namespace askbench {

Search::Truth::Truth(std::vector<double> means, std::optional<double> threshold, Flags relevant,
                     std::vector<double> theta)
    : means_(std::make_shared<std::vector<double>>(std::move(means))),
      ranking_(means_->size()),
      relevant_(std::move(relevant)),
      theta_(std::move(theta)) {
  const double top = std::ranges::max(*means_);
  const auto positive = [&](double mean) { return threshold ? mean > *threshold : mean == top; };
  positives_ = static_cast<std::size_t>(std::ranges::count_if(*means_, positive));
  // With the positives first, a pool of two rewards is already in order.
  std::size_t first = 0;
  std::size_t others = positives_;
  for (Item item = 0; item < ranking_.size(); ++item)
    ranking_[(positive(mean(item)) ? first : others)++] = item;
  const auto key = [&](Item item) { return mean(item); };
  if (!std::ranges::is_sorted(ranking_, std::greater{}, key))
    std::ranges::stable_sort(ranking_, std::greater{}, key);
}

Search::Belief Search::Learner::belief(Item /*item*/) const {
  throw std::logic_error("this learner offers no probe");
}

std::span<const double> Search::Learner::estimate() const {
  throw std::logic_error("this learner offers no probe");
}

Search::Referee::Referee(const Setup& setup, std::size_t phases)
    : setup_(setup),
      varies_(setup.changing() || phases > 1),
      closed_(setup.features->rows()),
      best_open_(phases) {
  if (!setup.repeats) {
    for (const Example& example : setup.start) closed_[example.item] = 1;
  }
  given_ = closed_;
  open_ = static_cast<std::size_t>(std::ranges::count(closed_, 0));
}

void Search::Referee::reject(Item item) const {
  throw IllegalMove(item < closed_.size()
                        ? fmt::format("item {} has already been shown", item)
                        : fmt::format("there is no item {} among {}", item, closed_.size()));
}

/// An oracle that declares such changes is refused beforehand; this catches one that does not.
void Search::Referee::refuse_changed_features(std::span<const Trait> needs) {
  if (std::ranges::count(needs, Trait::fixed_items) + std::ranges::count(needs, Trait::pool) == 0)
    return;
  throw std::runtime_error(
      "the oracle changed its features during the trial, but this learner needs fixed items; "
      "use one that follows changing features, such as oful");
}

Search::Referee::Score Search::Referee::score(Item item, const Truth& truth, std::size_t phase) {
  Score score{.reward = truth.mean(item), .found = truth.positive(item)};
  if (truth.means() != scored_) {
    varies_ = varies_ || scored_ != nullptr;
    score.means = scored_ = truth.means();
  }
  Cursor& best_open = best_open_[phase];
  if (best_open.ranked != truth.means()) best_open = {truth.means()};
  const auto ranking = truth.ranking();
  while (closed_[ranking[best_open.place]] != 0) ++best_open.place;
  while (!varies_ && given_[ranking[best_static_]] != 0) ++best_static_;
  score.regret = truth.mean(ranking[best_open.place]) - score.reward;
  score.static_regret = truth.mean(ranking[best_static_]) - score.reward;
  if (!setup_.repeats) {
    closed_[item] = 1;
    --open_;
    ++best_static_;
  }
  return score;
}

void Search::Referee::charge(const Score& score) {
  ++steps_;
  regret_ += score.regret;
  static_regret_ += score.static_regret;
  if (score.found && ++found_ == setup_.goal) goal_step_ = steps_;
  if (score.means) {
    if (run_.means) leads_.resize(closed_.size());
    for (std::size_t item = 0; item < leads_.size(); ++item) leads_[item] += run_.lead(item);
    run_ = {score.means};
  }
  run_.rounds += 1;
  run_.reward += score.reward;
}

void Search::Referee::hear(const Feedback& feedback) {
  for (const std::uint32_t feature : feedback.marks) {
    marked_.resize(setup_.features->columns());
    marked_[feature] = 1;
  }
}

/// Against the best arm, or in a pool the best set of as many items, shown in random order.
double Search::Referee::hindsight_regret() const {
  std::vector<double> leads;
  for (std::size_t item = 0; item < given_.size(); ++item) {
    if (given_[item] == 0) leads.push_back((leads_.empty() ? 0 : leads_[item]) + run_.lead(item));
  }
  const auto best = static_cast<std::ptrdiff_t>(setup_.repeats ? 1 : steps_);
  std::ranges::partial_sort(leads, leads.begin() + best, std::greater{});
  return std::accumulate(leads.begin(), leads.begin() + best, 0.0) / static_cast<double>(best);
}

void Search::Referee::measure(const Learner& /*learner*/, const Oracle& oracle,
                              Recorder& recorder) const {
  const auto found = static_cast<double>(found_);
  recorder.set("found", found);
  recorder.set("regret", regret_);
  if (recorder.wants("static_regret"))
    recorder.set("static_regret", varies_ && steps_ > 0 ? hindsight_regret() : static_regret_);
  if (steps_ > 0) recorder.set("precision", found / static_cast<double>(steps_));
  if (goal_step_ > 0) recorder.set("queries_to_goal", static_cast<double>(goal_step_));
  const Truth& truth = oracle.truth();
  if (!setup_.repeats && !varies_ && truth.positives() > setup_.start.size()) {
    recorder.set("recall", found / static_cast<double>(truth.positives() - setup_.start.size()));
  }
  double features = 0;
  for (std::size_t feature = 0; feature < marked_.size(); ++feature)
    features += marked_[feature] != 0 && truth.relevant(feature) ? 1 : 0;
  recorder.set("features_found", features);
}

FamilyDescriptor Search::descriptor() {
  using enum Better;
  return {.metrics = {{"found", "queries that hit a positive item, or a best arm", true, "0",
                       "step", higher, Accrual::total},
                      {"precision", "the share of the queries that did", true, "0", "1", higher,
                       Accrual::mean},
                      {"regret", "mean reward lost against the best item on offer in each round",
                       true, "0", "reward_range * step", lower, Accrual::total},
                      {"static_regret",
                       "mean reward lost against the best fixed arm, or set of pool items", true,
                       "-reward_range * step", "reward_range * step", lower, Accrual::total}},
          .presentation =
              [](const Outline& outline) {
                return Presentation{
                    {outline.offers(Trait::pool) ? "found" : "regret", "regret", "found"}};
              },
          .details = {"queried"},
          .control = "random",
          .starter = builtin_starter(name)};
}

Series Search::recall() {
  return {"recall",
          "share of the positives found, leaving out the start items; NaN if they change",
          true,
          "0",
          "1",
          Better::higher,
          Accrual::total,
          Writer::referee};
}

Series Search::queries_to_goal() {
  return {"queries_to_goal",
          "queries that it took to find `goal` positives; NaN until then",
          true,
          "",
          "",
          Better::lower,
          Accrual::goal,
          Writer::referee};
}

Series Search::features_found() {
  return {"features_found",
          "relevant features that have been marked",
          true,
          "0",
          "relevant_features",
          Better::higher,
          Accrual::total,
          Writer::referee};
}

Question Search::question(const Oracle& oracle, Item item, const Feedback& feedback, bool margin) {
  const Rewards& rewards = oracle.setup().rewards;
  return {oracle.origin(item),
          feedback.reward,
          rewards.low,
          rewards.high,
          margin ? oracle.margin(item) : 1,
          oracle.truth().positive(item)};
}

Answers Search::answers(bool binary) {
  return {binary ? std::vector<std::string>{"0", "1"} : std::vector<std::string>{}, true};
}

Value::Table Search::describe(const Feedback& feedback, const Referee::Score& score) {
  Value::Table fields{{"reward", feedback.reward}, {"regret", score.regret}};
  if (!feedback.marks.empty())
    fields.emplace_back("marks", Value::List(feedback.marks.begin(), feedback.marks.end()));
  return fields;
}

}  // namespace askbench
