#include "oracles/labelers/merger.hpp"

#include <algorithm>
#include <cmath>

#include "oracles/labelers/noise.hpp"

namespace askbench {
namespace {

std::vector<std::string> rule_names() { return {"majority", "dawid-skene", "mean", "median"}; }

/// Until a worker has a record, this prior makes the merge a majority vote.
DawidSkene::Options online_options(std::size_t classes) {
  return {classes, 2, 1 / std::max(1.0, static_cast<double>(classes) - 1)};
}

std::vector<Item> leaders(std::span<const double> chances) {
  std::vector<Item> tied = first_items(chances.size());
  std::erase_if(tied, [&, top = std::ranges::max(chances)](Item each) {
    return chances[each] < top * (1 - 1e-9);
  });
  return tied;
}

}  // namespace

Parameter Merger::parameter() {
  return {
      "merge", types::one_of(rule_names()), types::unset(),
      "how votes become one answer; by default the majority of classes, or the mean of numbers"};
}

Merger::Rule Merger::rule_named(const Value& name, bool classes) {
  if (!name.given()) return classes ? Rule::majority : Rule::mean;
  const auto names = rule_names();
  const auto rule = static_cast<Rule>(std::ranges::find(names, name.text()) - names.begin());
  if (classes != (rule == Rule::majority || rule == Rule::dawid_skene))
    name.expected(classes ? R"("majority" or "dawid-skene", as the answers are classes)"
                          : R"("mean" or "median", as the answers are numbers)");
  return rule;
}

Merger::Merger(Rule rule, const Answers& answers, Random random)
    : rule_(rule),
      answers_(answers),
      random_(random),
      model_(online_options(answers.classes.size())) {}

double Merger::merge(std::span<const Opinion> opinions, const Question& question) {
  const double first = opinions[0].answer;
  if (rule_ != Rule::dawid_skene &&
      std::ranges::all_of(opinions, [&](const Opinion& each) { return each.answer == first; }))
    return first;
  if (rule_ == Rule::mean || rule_ == Rule::median) {
    std::vector<double> values;
    std::ranges::transform(opinions, std::back_inserter(values), &Opinion::answer);
    std::ranges::sort(values);
    return rule_ == Rule::median
               ? std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2])
               : std::accumulate(values.begin(), values.end(), 0.0) /
                     static_cast<double>(values.size());
  }
  ClassVotes ballot;
  for (const auto& [worker, answer] : opinions)
    ballot.push_back({worker, static_cast<std::uint32_t>(class_of(answer, question, answers_))});
  if (rule_ == Rule::dawid_skene) truths_.push_back(class_of(question.answer, question, answers_));
  const auto tied = leaders(rule_ == Rule::majority ? vote_shares(ballot, answers_.classes.size())
                                                    : judge_online(std::move(ballot)));
  return answer_for(tied[random_.below(tied.size())], question, answers_);
}

/// The model is fitted afresh whenever the ballots have grown by a quarter, which keeps the total
/// time linear in their number. In between, each new ballot is only counted.
std::vector<double> Merger::judge_online(ClassVotes ballot) {
  std::vector<double> chances = model_.posterior(ballot);
  // One vote is no evidence on its worker, and the prior must not overrule it.
  if (ballot.size() == 1) chances = vote_shares(ballot, chances.size());
  model_.count(ballot, chances);
  ballots_.push_back(std::move(ballot));
  if (ballots_.size() == refit_at_) {
    refit_at_ += refit_at_ / 4;
    model_ = DawidSkene::fitted(online_options(answers_.classes.size()), ballots_, 10);
  }
  return chances;
}

double Merger::hindsight_error() const {
  if (ballots_.empty()) return std::nan("");
  const DawidSkene model = DawidSkene::fitted({answers_.classes.size()}, ballots_, 100);
  double right = 0;
  for (std::size_t i = 0; i < ballots_.size(); ++i) {
    const auto tied = leaders(model.posterior(ballots_[i]));
    right += static_cast<double>(std::ranges::count(tied, truths_[i])) /
             static_cast<double>(tied.size());
  }
  return 1 - right / static_cast<double>(ballots_.size());
}

}  // namespace askbench
