#pragma once

// The statistical test of each kind of claim, at one point of a sweep. Each goes by the values that
// are known; whether the unknown ones keep the claim from holding is for `judge` to say.

#include "analysis/checks/claim_sides.hpp"

namespace askbench {

/// A wrong `violated` at any one test makes the verdict wrong, so those share the level. A wrong
/// `holds` needs every test to agree, so each has all of it.
struct Levels {
  double refuting;
  double confirming;
};

/// A finding at one test. The greatest is the one that is shown.
struct Candidate {
  Finding finding;
  double closeness = -HUGE_VAL;
  /// Works out its interval and how many more trials it needs, which takes time.
  std::function<void(Finding&)> finish{};

  bool operator<(const Candidate& other) const {
    return std::tie(finding.verdict, closeness) < std::tie(other.finding.verdict, other.closeness);
  }
};

Candidate judge_mean(const Claim& claim, const Sides& sides, Levels levels);
Candidate judge_always(const Sides& sides, Levels levels);
Candidate judge_chance(const Claim& claim, const Sides& sides, Levels levels);

/// The trials' values at one place on an exponent's axis.
struct AxisSample {
  double place;
  std::vector<double> values;
  RareLosses rare{};
};

/// Tests the least-squares slope of ln(mean) on ln(place).
Candidate judge_exponent(std::span<const AxisSample> samples, double bound, double sign,
                         Levels levels);

}  // namespace askbench
