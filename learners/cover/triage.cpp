// Follows the best of a few offline plans: greedy orderings (Azar and Gamzu, SODA 2011; Streeter
// and Golovin, NIPS 2008) for all the rounds so far, or for the latest.

#include <algorithm>

#include "learners/builtin.hpp"
#include "sim/protocols/cover/greedy_order.hpp"

namespace askbench {
namespace {

class Triage final : public Cover::Learner {
 public:
  explicit Triage(const Briefing<Cover>& briefing)
      : setup_(briefing.setup),
        borrowed_(briefing.parameters["borrow"].real()),
        window_(briefing.parameters["window"].count()) {
    setup_.ties = briefing.ties;
    const Cover::Action order = greedy_order(GainRule::relative, setup_, {});  // All items tie.
    plans_ = {{GainRule::relative, false, order},
              {GainRule::cumulative, false, order},
              {GainRule::relative, true, order}};
  }

  Move act(const Cover::Context& /*context*/) override {
    return std::ranges::min_element(plans_, {}, &Plan::record)->order;
  }

  void observe(Ticket /*ticket*/, const Cover::Action& /*order*/,
               const Cover::Feedback& feedback) override {
    for (Plan& plan : plans_) {
      plan.record *= 1 - 1 / static_cast<double>(window_);
      for (const auto& objective : feedback.objectives)
        plan.record += setup_.loss(cover_time(*objective, plan.order, setup_.costs));
    }
    std::ranges::copy(feedback.objectives, std::back_inserter(log_));
    ++rounds_;
    for (Plan& plan : plans_) {
      const std::size_t span = plan.recent ? std::min(window_, rounds_) : rounds_;
      // A plan is made anew when an eighth of its rounds are new, which keeps the work linear.
      if (8 * (rounds_ - plan.made) < span) continue;
      const auto objectives = std::span(log_).last(span * feedback.objectives.size());
      plan.order = greedy_order(plan.rule, setup_, distinct_objectives(objectives), borrowed_);
      plan.made = rounds_;
    }
  }

 private:
  struct Plan {
    GainRule rule;
    bool recent;  ///< Whether it goes by the latest `window` rounds only.
    Cover::Action order;
    std::size_t made = 0;  ///< The round after which the ordering was made.
    double record = 0;     ///< Its losses on rounds that it had not seen, the older ones faded.
  };

  Cover::Setup setup_;
  double borrowed_;
  std::size_t window_;
  std::vector<Plan> plans_;
  Cover::Truth log_;
  std::size_t rounds_ = 0;
};

}  // namespace

void add_triage(Registry& registry) {
  registry.add_learner<Cover, Triage>(
      {.name = "triage",
       .summary = "Plays whichever of three greedy plans for the past rounds has lately done best.",
       .parameters =
           {{"borrow", types::real_from(0), 3.0,
             "how many objectives' weight a position gives to the gains of the one before"},
            {"window", types::whole(1), 32,
             "the rounds that the recent plan is made for, and over which records fade"}},
       .needs = {Trait::full_information}});
}

}  // namespace askbench
