#pragma once

#include <cstdint>
#include <optional>

#include "learners/search/models/radius.hpp"
#include "sim/math/largest_product.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// How a linear learner turns its estimate and its radius into a play.
enum class Play : std::uint8_t {
  optimistic,  ///< The largest mean + radius * width.
  quadratic,   ///< The largest mean + sqrt(radius) * width^2 / (4 c0 m), with m the least width.
  sampled,     ///< The largest product with a draw from N(estimate, radius^2 V^-1).
};

/// Ridge regression on the rewards, and one of those plays. Variants override a step of it.
class LinearLearner : public Search::Learner {
 public:
  /// Adds the series, capabilities and parameters that go with this play.
  static Descriptor described(Descriptor descriptor, Play play);

  /// A derived constructor ends by calling `learn_start`.
  LinearLearner(const Briefing<Search>& briefing, Play play, Radius radius);

  Move act(const Search::Context& context) override { return choose(context); }
  void observe(Ticket ticket, const Item& item, const Search::Feedback& feedback) override;
  Value::Table explain(const Item& item) const override;
  Search::Belief belief(Item item) const override;
  std::span<const double> estimate() const override { return regression_.ridge().estimate(); }
  void report(Recorder& recorder) const override;

 protected:
  Item choose(const Search::Context& context);
  /// Plays greedily for a vector of the learner's own.
  Item choose_for(std::vector<double> theta, const Search::Context& context);

  Regression& regression() { return regression_; }
  Random& random() { return random_; }
  double radius() const { return radius_(regression_); }

 private:
  Bonus bonus() const;

  Regression regression_;
  Play play_;
  Radius radius_;
  Random random_;
  TieOrder ties_;
  double ridge_;
  double quadratic_weight_ = 0;
  std::vector<double> theta_;  ///< What the last play was greedy for, if not the estimate.
  std::optional<LargestProduct> largest_;
};

/// Shows a learner the start items, as if it had asked for them.
template <class Own>
void learn_start(Own& learner, const Search::Setup& setup) {
  for (const auto& [item, reward] : setup.start) learner.Own::observe(0, item, {reward});
}

}  // namespace askbench
