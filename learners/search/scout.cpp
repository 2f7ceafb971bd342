// Gaussian-process classification with a probit link, updated one label at a time by matching
// moments (Opper, 1998; Minka, 2001). The prior says that positives are rare.

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include "learners/builtin.hpp"
#include "learners/search/models/pool_kernel.hpp"
#include "sim/math/largest_product.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// The standard normal density over its distribution function.
double hazard(double z) {
  if (z < -30) return -z - 1 / z;
  return std::numbers::inv_sqrtpi * std::numbers::sqrt2 * std::exp(-z * z / 2) /
         std::erfc(-z / std::numbers::sqrt2);
}

/// Each item has a latent value, and is positive if that plus some noise is above 0.
class Scout final : public Search::Learner {
 public:
  explicit Scout(const Briefing<Search>& briefing)
      : ties_(briefing.ties),
        kernel_(briefing.setup.features->derived().get(
            "", [&] { return PoolKernel(*briefing.setup.features); })),
        threshold_(briefing.setup.rewards.threshold.value_or(0)),
        noise_(static_cast<float>(briefing.parameters["noise"].real())),
        memory_(briefing.parameters["memory"].count()),
        means_(kernel_.diagonal().size(), static_cast<float>(briefing.parameters["prior"].real())),
        variances_(kernel_.diagonal().begin(), kernel_.diagonal().end()),
        scores_(means_.size()) {
    for (const auto& [item, reward] : briefing.setup.start) learn(item, reward);
  }

  Move act(const Search::Context& context) override {
    for (Item item = 0; item < scores_.size(); ++item) scores_[item] = score(item);
    return best_open(scores_, context.closed, ties_);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    learn(item, feedback.reward);
  }

  Value::Table explain(const Item& item) const override {
    return {{"score", std::erfc(-score(item) / std::numbers::sqrt2) / 2}};
  }

 private:
  /// The chance of being positive is the normal distribution function of this.
  float score(std::size_t item) const { return means_[item] / deviation(item); }
  float deviation(std::size_t item) const { return std::sqrt(noise_ + std::abs(variances_[item])); }

  void learn(Item item, double reward) {
    std::vector<float> covariances(means_.size());
    kernel_.column(item, covariances);
    for (const std::vector<float>& downdate : downdates_) {
      const float share = downdate[item];
      for (std::size_t i = 0; i < downdate.size(); ++i) covariances[i] -= share * downdate[i];
    }
    const double side = reward > threshold_ ? 1 : -1;
    const double z = side * score(item);
    const auto step = static_cast<float>(side * hazard(z) / deviation(item));
    const auto shrink =
        static_cast<float>(std::sqrt(hazard(z) * (hazard(z) + z)) / deviation(item));
    for (std::size_t i = 0; i < means_.size(); ++i) {
      means_[i] += step * covariances[i];
      covariances[i] *= shrink;
      variances_[i] -= covariances[i] * covariances[i];
    }
    downdates_.push_back(std::move(covariances));
    if (downdates_.size() <= memory_) return;
    const std::vector<float>& oldest = downdates_.front();
    for (std::size_t i = 0; i < oldest.size(); ++i) variances_[i] += oldest[i] * oldest[i];
    downdates_.pop_front();
  }

  TieOrder ties_;
  const PoolKernel& kernel_;
  double threshold_;
  float noise_;
  std::size_t memory_;
  std::vector<float> means_;
  std::vector<float> variances_;
  std::vector<float> scores_;
  /// The posterior covariance is the kernel less u u' for each of these vectors u.
  std::deque<std::vector<float>> downdates_;
};

}  // namespace

void add_scout(Registry& registry) {
  registry.add_learner<Search, Scout>(
      {.name = "scout",
       .summary = "Plays the item that is likeliest to be positive, under a Gaussian process whose "
                  "kernel is fitted to the pool.",
       .parameters = {{"prior", types::real_within(-100, 100), -1.0,
                       "the latent mean before any label; the lower, the rarer the positives"},
                      {"noise", types::real_within(0.001, 100), 0.1,
                       "the variance of a label's own noise"},
                      {"memory", types::whole(1, 10'000), 50,
                       "older labels still count in the means, but no longer lower the variances"}},
       .needs = {Trait::pool}});
}

}  // namespace askbench
