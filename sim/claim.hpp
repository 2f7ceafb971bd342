#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// A statement about one learner's recorded series at one sweep point. Its formulas may use `step`,
/// any series, and the constants.
struct Claim {
  enum class Kind : std::uint8_t {
    always,    ///< In every trial.
    chance,    ///< In all but a share of the trials.
    mean,      ///< On average over the trials.
    exponent,  ///< The bound is on the slope of the mean, in logarithms.
  };

  /// A formula that must not be 0 at the end of any trial, and what it means if it is.
  struct Premise {
    std::string formula;
    std::string failure;
  };

  Kind kind = Kind::always;
  std::string observed{};
  std::string bound{};
  bool at_most = true;  ///< Whether the bound is an upper one.
  bool every_step = false;
  std::size_t from_step = 0;
  double allowed_share = 0;
  std::string axis{};  ///< In which an exponent is taken: `step`, or a swept key.

  /// Where the true bound is not known exactly, the claim holds by `bound` and fails only by this.
  std::string lenient_bound{};
  /// If the bound depends on the trial, the strictest that it can be.
  std::string strictest_bound{};
  /// Between these lies what any policy could give. Each is empty if it is not known.
  std::string least{};
  std::string most{};
  bool assume_normal = false;

  std::string unmet{};  ///< A precondition that the scenario fails, if any.
  std::vector<Premise> premises{};

  std::size_t learner = 0;
  /// If set, what is observed is that learner's value less this one's, or the reverse, so that it
  /// is positive where this one is better.
  std::optional<std::size_t> rival{};
  bool higher_is_better = false;
  Constants constants{};
};

/// What a theorem may ask of a scenario.
struct Facts {
  const Parameters& check;
  const Parameters& learner;
  const Parameters& oracle;
  const Outline& outline;
  std::size_t most_queries;  ///< That the horizon and the budgets allow.
  bool prompt;               ///< Whether each answer comes before the next query.
  bool complete;             ///< Whether every query is answered, and no budget runs out by chance.
  bool faithful;             ///< Whether the labelers pass the oracle's answers on unaltered.
  bool steady;               ///< Whether there is no `[[change]]`.

  bool knows(std::string_view constant) const { return outline.constants.contains(constant); }
  double constant(const std::string& name) const { return outline.constants.at(name); }
  bool learner_is(std::string_view type) const { return learner["type"].text() == type; }
};

/// A condition, and the words for what it asks.
using Precondition = std::pair<bool, std::string_view>;

/// The first that fails; empty if none does.
inline std::string first_unmet(std::initializer_list<Precondition> preconditions) {
  for (const auto& [met, what] : preconditions) {
    if (!met) return "it needs " + std::string(what);
  }
  return "";
}

/// Turns a scenario into a claim. The learner carries the monitors that the theorem's descriptor
/// names.
using Theorem = std::function<Claim(const Facts&)>;

}  // namespace askbench
