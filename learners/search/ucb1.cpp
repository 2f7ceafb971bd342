#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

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

}  // namespace

void add_ucb1(Registry& registry) {
  registry.add_learner<Search, Ucb1>(
      {.name = "ucb1",
       .summary = "Plays the arm with the largest mean + sqrt(2 ln t / plays), ignoring features.",
       .source = "Auer, Cesa-Bianchi and Fischer, 2002",
       .needs = {Trait::repeats}});
}

}  // namespace askbench
