#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "analysis/results.hpp"
#include "sim/claim.hpp"

namespace askbench {

/// From the least severe finding to the most.
enum class Verdict : std::uint8_t { vacuous, holds, inconclusive, violated, not_applicable };

inline constexpr std::array<std::string_view, 5> verdict_names{"vacuous", "holds", "inconclusive",
                                                               "violated", "not-applicable"};

inline std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

/// What was found of a claim, at the point and step where it fared worst. What is not known is NaN.
struct Finding {
  Verdict verdict = Verdict::vacuous;
  std::string reason{};
  std::string method{};
  /// Against a rival, whether the two used as many labels, batches and as much time.
  std::string terms{};
  /// For a claim on a chance, these are shares of the trials.
  double bound = std::nan("");
  double observed = std::nan("");
  double low = std::nan("");
  double high = std::nan("");
  double more_trials = std::nan("");  ///< About how many more would settle it.
  std::size_t point = 0;
  std::int64_t step = 0;
  /// The trial that came nearest the bound or went farthest past it, with its two values there.
  std::optional<std::size_t> witness{};
  double witness_observed = std::nan("");
  double witness_bound = std::nan("");
};

/// A control, whose series stand in for those of the claim's own learner.
struct StandIn {
  const Results* results = nullptr;
  std::size_t learner = 0;
};

/// Judges a claim, given for each point of the sweep. Over all the points and steps together, the
/// chance of a wrong `violated` is at most `level`, and so is that of a wrong `holds`. No claim
/// holds on trials that failed, quit, stalled, missed a goal or kept rounds waiting.
Finding judge(const Results& results, std::span<const Claim> claims, double level,
              StandIn stand_in = {});

}  // namespace askbench
