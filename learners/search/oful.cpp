#include <cmath>

#include "learners/builtin.hpp"
#include "learners/search/models/linear_learner.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

/// Ridge regression with a confidence radius, played in any of the three ways.
class Oful final : public LinearLearner {
 public:
  Oful(const Briefing<Search>& briefing, Play play)
      : LinearLearner(briefing, play, chosen_radius(briefing)) {
    if (const Value* growth = briefing.parameters.find("switch_after");
        growth != nullptr && growth->given()) {
      patience_ = std::log1p(growth->real());
    }
    learn_start(*this, briefing.setup);
  }

  Move act(const Search::Context& context) override {
    if (patience_ == 0) return choose(context);
    if (!kept_.empty() && regression().log_det() <= switched_at_ + patience_)
      return choose_for(kept_, context);
    // The optimistic parameter is the point of the ellipsoid that is best for the optimistic item.
    const Item item = choose(context);
    const Ridge& ridge = regression().ridge();
    kept_.assign(ridge.estimate().begin(), ridge.estimate().end());
    if (const double width = regression().predict(item).width; width > 0) {
      add_scaled(radius() / width, ridge.solve(context.arms->row(item)), kept_);
    }
    switched_at_ = regression().log_det();
    return item;
  }

 private:
  /// By how much ln det V may grow before a rarely switching learner switches.
  double patience_ = 0;
  double switched_at_ = 0;    ///< ln det V at the last switch.
  std::vector<double> kept_;  ///< The optimistic parameter that it chose then.
};

}  // namespace

void add_oful(Registry& registry) {
  const auto add = [&](Descriptor descriptor, Play play) {
    registry.add_learner<Search, Oful>(LinearLearner::described(std::move(descriptor), play), play);
  };
  add({.name = "oful",
       .summary = "Plays the item whose upper confidence bound is largest.",
       .source = "Abbasi-Yadkori, Pál and Szepesvári, NIPS 2011",
       .parameters = radius_parameters(
           {{"switch_after", types::real_above(0), types::unset(),
             "keep the optimistic parameter until det V has grown by 1 + this"}})},
      Play::optimistic);
  add({.name = "qoful",
       .summary = "Like oful, with a bonus that is quadratic in the width.",
       .source = "Jun, Bhargava, Nowak and Willett, NIPS 2017",
       .parameters = radius_parameters()},
      Play::quadratic);
  add({.name = "linear-thompson",
       .summary = "Plays greedily for a draw from N(estimate, radius^2 V^-1).",
       .parameters = radius_parameters()},
      Play::sampled);
}

}  // namespace askbench
