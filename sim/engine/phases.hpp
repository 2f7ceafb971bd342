#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/engine/schedule.hpp"
#include "sim/roles.hpp"

namespace askbench {

/// A world that may change: an oracle for its first phase, and one for each change.
///
/// All were drawn from the same streams, so they share their set-up. All play every round, which
/// keeps their streams in step: a change alters what it names and nothing else.
template <class P>
class Phases {
 public:
  using Oracles = std::vector<std::unique_ptr<typename P::Oracle>>;

  Phases(Oracles oracles, std::span<const Change> changes, Random random)
      : oracles_(std::move(oracles)), changes_(changes), random_(random) {}

  /// Chooses the phase of a round, counted from 0: that of the last change to hold.
  void enter(std::size_t round, double time) {
    for (index_ = changes_.size(); index_ > 0; --index_) {
      const Schedule& schedule = changes_[index_ - 1].schedule;
      const double weight = schedule.weight(schedule.by_time ? time : static_cast<double>(round));
      if (weight == 1 || (weight > 0 && random_.fork(round, index_).uniform() < weight)) return;
    }
  }

  bool changes() const { return !changes_.empty(); }
  std::size_t index() const { return index_; }
  const typename P::Oracle& current() const { return *oracles_[index_]; }

  typename P::Feedback answer(const typename P::Action& action) {
    for (std::size_t other = 0; other < oracles_.size(); ++other) {
      if (other != index_) oracles_[other]->answer(action);
    }
    return oracles_[index_]->answer(action);
  }

 private:
  Oracles oracles_;
  std::span<const Change> changes_;
  Random random_;
  std::size_t index_ = 0;
};

}  // namespace askbench
