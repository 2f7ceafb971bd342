// Learners that know arms by their numbers and ignore their features.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

class Fixed final : public Search::Learner {
 public:
  explicit Fixed(const Briefing<Search>& briefing)
      : item_(static_cast<Item>(briefing.parameters["item"].count())) {}

  Move act(const Search::Context& /*context*/) override { return item_; }
  void observe(Ticket /*ticket*/, const Item& /*item*/,
               const Search::Feedback& /*feedback*/) override {}

 private:
  Item item_;
};

/// Plays each arm until it has an answer, and then the largest mean + sqrt(2 ln t / plays).
class Ucb1 final : public Search::Learner {
 public:
  explicit Ucb1(const Briefing<Search>& briefing)
      : arms_(briefing.setup.features->rows()), items_(first_items(arms_.size())) {
    std::ranges::sort(items_, {}, [&](Item item) { return briefing.ties.rank(item); });
  }

  Move act(const Search::Context& /*context*/) override {
    const double exploration = this->exploration();
    // Of the arms that have no answer yet, the one asked least.
    const auto rank = [&](Item item) {
      const Arm& arm = arms_[item];
      return std::pair(arm.index(exploration), arm.answers == 0 ? -arm.asked : 0);
    };
    const Item best = *std::ranges::max_element(items_, {}, rank);
    arms_[best].asked += 1;
    return best;
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    arms_[item].answers += 1;
    arms_[item].total += feedback.reward;
    answers_ += 1;
  }

  Value::Table explain(const Item& item) const override {
    return {{"score", arms_[item].index(exploration())}};
  }

 private:
  struct Arm {
    double asked = 0;
    double answers = 0;
    double total = 0;

    double index(double exploration) const {
      return answers == 0 ? HUGE_VAL : total / answers + std::sqrt(exploration / answers);
    }
  };

  double exploration() const { return 2 * std::log(std::max(answers_, 1.0)); }

  std::vector<Arm> arms_;
  std::vector<Item> items_;  ///< In the tie order.
  double answers_ = 0;
};

/// Exponential weights on importance-weighted rewards, mixed with a share gamma of uniform play.
class Exp3 final : public Search::Learner {
 public:
  explicit Exp3(const Briefing<Search>& briefing)
      : rewards_(briefing.setup.rewards),
        random_(briefing.random),
        log_weights_(briefing.setup.features->rows()),
        chances_(log_weights_) {
    const Value& gamma = briefing.parameters["gamma"];
    const double rounds = std::max(1.0, static_cast<double>(briefing.horizon));
    gamma_ = gamma.given() ? gamma.real()
                           : std::min(1.0, std::sqrt(arms() * std::log(arms()) /
                                                     ((std::numbers::e - 1) * rounds)));
  }

  Move act(const Search::Context& /*context*/) override {
    const double top = std::ranges::max(log_weights_);
    std::ranges::transform(log_weights_, chances_.begin(),
                           [&](double each) { return std::exp(each - top); });
    const double total = std::accumulate(chances_.begin(), chances_.end(), 0.0);
    for (double& chance : chances_) chance = (1 - gamma_) * chance / total + gamma_ / arms();
    const auto item = static_cast<Item>(random_.weighted(chances_));
    played_at_[asked_++] = chances_[item];
    return item;
  }

  /// A late reward is weighted by the chance that its arm had when it was played.
  void observe(Ticket ticket, const Item& item, const Search::Feedback& feedback) override {
    const double range = rewards_.high - rewards_.low;
    const double gain =
        range > 0 ? std::clamp((feedback.reward - rewards_.low) / range, 0.0, 1.0) : 0;
    log_weights_[item] += gamma_ / arms() * gain / played_at_.extract(ticket).mapped();
  }
  void miss(Ticket ticket, const Item& /*item*/) override { played_at_.erase(ticket); }

  Value::Table explain(const Item& item) const override {
    return {{"probability", chances_[item]}};
  }

 private:
  double arms() const { return static_cast<double>(log_weights_.size()); }

  Search::Rewards rewards_;
  Random random_;
  std::vector<double> log_weights_;
  std::vector<double> chances_;
  double gamma_;
  Ticket asked_ = 0;
  std::unordered_map<Ticket, double> played_at_;
};

void check_item(const Parameters& parameters, const Outline& outline) {
  if (parameters["item"].count() >= outline.items)
    parameters["item"].expected(fmt::format("an item from 0 to {}", outline.items - 1));
}

}  // namespace

void add_plain_arms(Registry& registry) {
  registry.add_learner<Search, Fixed>({.name = "fixed",
                                       .summary = "Always plays one item.",
                                       .parameters = {{"item", types::whole(0), 0, "the item"}},
                                       .needs = {Trait::repeats},
                                       .check = check_item});
  registry.add_learner<Search, Ucb1>(
      {.name = "ucb1",
       .summary = "Plays the arm with the largest mean + sqrt(2 ln t / plays), ignoring features.",
       .source = "Auer, Cesa-Bianchi and Fischer, 2002",
       .needs = {Trait::repeats}});
  registry.add_learner<Search, Exp3>(
      {.name = "exp3",
       .summary = "Exponential weights over the arms, ignoring features. Rewards are clipped to "
                  "the range that the oracle declares for their means.",
       .source = "Auer, Cesa-Bianchi, Freund and Schapire, 2002",
       .parameters = {{"gamma", types::chance(), types::unset(),
                       "the share of uniform play; by default sqrt(K ln K / ((e - 1) horizon))"}},
       .capabilities = {Capability::randomised},
       .needs = {Trait::repeats}});
}

}  // namespace askbench
