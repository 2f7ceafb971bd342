#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/random.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// A no-regret learner over a fixed set of experts.
class Experts {
 public:
  /// How regrets become probabilities.
  enum class Rule : std::uint8_t {
    /// p ~ [R]+ exp([R]+^2 / 2c), with c such that the mean of the exponentials is e (Chaudhuri,
    /// Freund and Hsu, NIPS 2009).
    normal_hedge,
    /// The same with c = 1, which has no guarantee.
    modified_normal_hedge,
    /// p ~ exp(rate R)
    hedge,
    /// p ~ [R]+ / (1 + the sum of R's squared increments): ML-Poly (Gaillard, Stoltz and van Erven,
    /// COLT 2014).
    second_order,
  };

  /// The declaration of a learner's `experts`.
  static Parameter parameter();
  static Rule rule_named(const Value& name);

  /// Only `hedge` has a rate. After each update it spreads a `share` of the weight evenly, and so
  /// can follow a change of the best expert (Herbster and Warmuth, 1998).
  Experts(std::size_t count, Rule rule, double rate, double share = 0);

  /// Takes in each expert's gain, which is 1 - its loss.
  void update(std::span<const double> gains);
  /// Takes in estimated gains, for when only the played item's gain is seen: `gain` for these
  /// experts, and 0 for the rest. The rule must be `hedge`.
  void credit(std::span<const std::uint32_t> experts, double gain);
  std::uint32_t draw(Random& random) const;
  double probability(std::uint32_t expert) const;

 private:
  void weigh_exponentially();
  void weigh_leaders();
  void weigh_normally();
  void solve_scale();
  void weigh();

  Rule rule_;
  double rate_;
  double share_;
  std::vector<double> regrets_;
  std::vector<double> variations_;  ///< Only `second_order` keeps these.
  /// The experts whose weight is not 0, with their weights.
  std::vector<std::uint32_t> live_;
  std::vector<double> weights_;
  std::vector<double> cumulative_;  ///< Their running sum.
  double exponent_ = 1;             ///< Normal-Hedge's largest [R]+^2 / 2c.
};

}  // namespace askbench
