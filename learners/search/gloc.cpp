#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "learners/search/models/ball_projection.hpp"
#include "learners/search/models/linear_learner.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

double logistic(double z) { return 1 / (1 + std::exp(-z)); }

/// An online Newton step learns a generalised linear model. Ridge regression on its predictions,
/// each made before the reward was seen, then gives the centre of the confidence set.
class Gloc final : public LinearLearner {
 public:
  Gloc(const Briefing<Search>& briefing, Play play)
      : LinearLearner(briefing, play,
                      [this, c = briefing.parameters["c"].real()](const Regression&) {
                        return std::sqrt(c * gradients_);
                      }),
        setup_(briefing.setup),
        curvature_(setup_.features->columns(), briefing.parameters["epsilon"].real()),
        theta_(setup_.features->columns()) {
    const Parameters& parameters = briefing.parameters;
    bound_ = parameters["bound"].given() ? parameters["bound"].real() : setup_.rewards.theta_bound;
    if (parameters["kappa"].given()) {
      kappa_ = parameters["kappa"].real();
    } else if (setup_.rewards.binary) {
      const double extreme = logistic(bound_ * setup_.lengths().longest);
      kappa_ = std::max(extreme * (1 - extreme), 1e-6);
    }
    learn_start(*this, setup_);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    const std::vector<double> x = (feedback.arms ? feedback.arms : setup_.features)->row(item);
    const double z = dot(x, theta_);
    const Search::Rewards& rewards = setup_.rewards;
    const double gradient = rewards.binary ? logistic(z) - (feedback.reward - rewards.low) /
                                                               (rewards.high - rewards.low)
                                           : z - feedback.reward;
    curvature_.add(x, 0);
    const std::vector<double> direction = curvature_.solve(x);
    gradients_ += gradient * gradient * std::max(0.0, dot(x, direction));
    add_scaled(-gradient / kappa_, direction, theta_);
    project_onto_ball(curvature_, bound_, theta_);
    regression().add(feedback.arms, item, z);
  }

 private:
  const Search::Setup& setup_;
  Ridge curvature_;  ///< A = epsilon I + sum x x'
  std::vector<double> theta_;
  double bound_ = 0;
  double kappa_ = 1;
  double gradients_ = 0;  ///< sum g^2 x' A^-1 x
};

}  // namespace

void add_gloc(Registry& registry) {
  using namespace types;
  const auto add = [&](const char* name, const char* summary, Play play) {
    Descriptor descriptor = LinearLearner::described(
        {.name = name,
         .summary = summary,
         .source = "Jun, Bhargava, Nowak and Willett, NIPS 2017",
         .parameters = {ridge_parameter(),
                        {"c", real_from(0), 1.0, "radius^2 = c sum g^2 x' A^-1 x; tune it"},
                        {"epsilon", real_above(0), 1.0, "the Newton step's regulariser"},
                        {"bound", real_above(0), unset(),
                         "the longest parameter; by default the oracle's S"},
                        {"kappa", real_above(0), unset(),
                         "the least slope of the link; by default that at S L"}}},
        play);
    // Its estimates are on the scale of the link's argument, which monitors cannot set against
    // rewards.
    std::erase(descriptor.capabilities, Capability::probed);
    registry.add_learner<Search, Gloc>(std::move(descriptor), play);
  };
  add("gloc",
      "Optimism around an online Newton step. Its link is logistic where rewards have two values, "
      "and else the identity.",
      Play::optimistic);
  add("qgloc", "Like gloc, with a bonus that is quadratic in the width.", Play::quadratic);
  add("gloc-thompson", "Like gloc, but greedy for a draw from N(estimate, radius^2 V^-1).",
      Play::sampled);
}

}  // namespace askbench
