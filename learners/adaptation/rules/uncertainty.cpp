#include "learners/adaptation/adapting_learner.hpp"
#include "learners/adaptation/rules/tournament.hpp"
#include "learners/builtin.hpp"
#include "sim/math/tie_order.hpp"

namespace askbench {
namespace {

/// Asks the point of which the predictor is least sure.
class Uncertainty final : public AdaptingLearner {
 public:
  explicit Uncertainty(const Briefing<Adaptation>& briefing)
      : AdaptingLearner(briefing),
        order_(in_tie_order(first_items(briefing.setup.target->rows()), briefing.ties)),
        places_(order_.size()),
        open_(order_.size()) {
    for (Item place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  }

  Move act(const Adaptation::Context& /*context*/) override {
    const auto [uncertainties, changed] = predictor().uncertainties();
    if (changed) {
      for (const Item x : *changed) open_.set(places_[x], uncertainties[x]);
    } else {
      open_.set_all(
          [this, values = uncertainties](std::size_t place) { return values[order_[place]]; });
    }
    return order_[open_.take_greatest()];
  }

 private:
  std::vector<Item> order_;   ///< The target's rows in the order of ties.
  std::vector<Item> places_;  ///< Each row's place in that order.
  Tournament open_;           ///< The unasked rows' uncertainties, by place.
};

}  // namespace

void add_uncertainty(Registry& registry) {
  registry.add_learner<Adaptation, Uncertainty>(AdaptingLearner::described(
      {.name = "uncertainty",
       .summary = "Asks the point whose two likeliest classes are closest or, in regression, whose "
                  "neighbours vary most.",
       .source = "after Lewis and Gale, SIGIR 1994",
       .needs = {Trait::whole_target}}));
}

}  // namespace askbench
