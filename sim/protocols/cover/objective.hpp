#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// An objective's value along a growing prefix of an ordering, in the objective's own units: F is
/// the share of the initial need that has been met. Counting whole units keeps "covered" exact.
class Coverage {
 public:
  Coverage() = default;
  Coverage& operator=(const Coverage&) = delete;
  virtual ~Coverage() = default;
  virtual std::unique_ptr<Coverage> copy() const = 0;

  /// The need not yet met: exactly 0 once the objective is covered.
  virtual double deficit() const = 0;
  /// By how much each item would lower the deficit: 0 for those in the prefix.
  virtual void gains(std::span<double> gains) const = 0;
  /// Extends the prefix by an item that is not in it.
  virtual void add(Item item) = 0;

 protected:
  Coverage(const Coverage&) = default;
};

/// A monotone submodular function F of sets of items, with F(empty set) = 0, covered at F >= 1.
/// It belongs to one learner's trial, and need not be thread-safe.
class Objective {
 public:
  /// An objective whose units are not whole is covered once this share of its need or less remains.
  static constexpr double tolerance = 1e-9;

  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  /// The deficit of the empty prefix.
  virtual double need() const = 0;
  /// Whether every gain is a whole number.
  virtual bool whole_units() const { return false; }
  /// The empty prefix. It may refer to this objective.
  virtual std::unique_ptr<Coverage> start() const = 0;
};

struct CoverTime {
  double cost = 0;
  bool covered = false;
};

/// The cost of the first c items, for the least c >= 1 that covers the objective, or else of all.
CoverTime cover_time(const Objective& objective, std::span<const Item> order,
                     std::span<const double> costs);

/// How a greedy rule values an item's gain (Guillory and Bilmes, 2011).
enum class GainRule : std::uint8_t {
  relative,    ///< As a share of the remaining deficit: the adaptive residual rule.
  cumulative,  ///< As a share of the whole need: the gain in min(F, 1).
};

/// Each item's gain under a rule, from 0 to 1. The objective must not be covered yet.
void rule_gains(GainRule rule, const Objective& objective, const Coverage& coverage,
                std::span<double> gains);

}  // namespace askbench
