#include "learners/search/models/linear_learner.hpp"

#include <cmath>

#include "sim/math/kernels.hpp"

namespace askbench {

Descriptor LinearLearner::described(Descriptor descriptor, Play play) {
  descriptor.series.push_back({"log_det", "ln(det V / ridge^d), twice the information gained"});
  descriptor.capabilities.push_back(Capability::probed);
  if (play == Play::sampled) descriptor.capabilities.push_back(Capability::randomised);
  if (play == Play::quadratic) {
    descriptor.parameters.push_back(
        Parameter{"c0", types::real_above(0), 1.0, "divides the squared width"}.idle_if(
            zero_in({"radius", "scale", "c"}), "the radius is 0"));
  }
  return descriptor;
}

LinearLearner::LinearLearner(const Briefing<Search>& briefing, Play play, Radius radius)
    : regression_(briefing.setup.features, briefing.setup.changing(),
                  briefing.parameters["ridge"].real(), briefing.ties),
      play_(play),
      radius_(std::move(radius)),
      random_(briefing.random),
      ties_(briefing.ties),
      ridge_(briefing.parameters["ridge"].real()) {
  if (play == Play::quadratic && briefing.setup.lengths().shortest > 0) {
    quadratic_weight_ =
        1 / (4 * briefing.parameters["c0"].real() * briefing.setup.lengths().shortest);
  }
}

Bonus LinearLearner::bonus() const {
  if (play_ != Play::quadratic) return {.linear = radius()};
  // m = (the least length of an arm) / sqrt(observations + ridge)
  const auto observations = static_cast<double>(regression_.observations());
  return {.quadratic = quadratic_weight_ * std::sqrt(radius() * (observations + ridge_))};
}

Item LinearLearner::choose(const Search::Context& context) {
  regression_.offer(context.arms);
  theta_.clear();
  if (play_ != Play::sampled) return regression_.best(bonus(), context.closed);
  const Ridge& ridge = regression_.ridge();
  std::vector<double> theta(ridge.estimate().begin(), ridge.estimate().end());
  add_scaled(radius(), ridge.sample(random_), theta);
  return choose_for(std::move(theta), context);
}

Item LinearLearner::choose_for(std::vector<double> theta, const Search::Context& context) {
  regression_.offer(context.arms);
  theta_ = std::move(theta);
  if (!largest_ || &largest_->pool() != context.arms.get()) largest_.emplace(context.arms, ties_);
  return largest_->find(theta_, context.closed);
}

void LinearLearner::observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) {
  regression_.add(feedback.arms, item, feedback.reward);
}

Value::Table LinearLearner::explain(const Item& item) const {
  const auto [mean, width] = regression_.predict(item);
  return {{"score",
           theta_.empty() ? mean + bonus()(width) : dot(regression_.arms().row(item), theta_)}};
}

Search::Belief LinearLearner::belief(Item item) const {
  return {regression_.predict(item), radius(), regression_.log_det()};
}

void LinearLearner::report(Recorder& recorder) const {
  recorder.set("log_det", regression_.log_det());
}

}  // namespace askbench
