#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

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

}  // namespace

void add_exp3(Registry& registry) {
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
