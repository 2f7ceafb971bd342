#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/phases.hpp"
#include "sim/engine/trial.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// A monitor, with the worst ratio that it has seen.
template <class P>
struct Watch {
  std::unique_ptr<Monitor<P>> monitor;
  std::span<const Series> declared;
  MonitorSeries names;
  double worst = 0;
  std::size_t step = 0;

  void note(std::optional<double> ratio, std::size_t at) {
    // A ratio that is not a number must not pass for a small one.
    if (!ratio || std::isnan(worst) || *ratio <= worst) return;
    worst = *ratio;
    step = at;
  }

  void report(Record& record) const {
    Recorder kept(record, Writer::monitor);
    kept.set(names.ratio, worst);
    kept.set(names.step, static_cast<double>(step));
    Recorder own(record, Writer::monitor, declared);
    monitor->report(own);
  }
};

/// Everyone who takes part in one trial, but for the labelers.
template <class P>
struct Cast {
  Phases<P> world;
  std::unique_ptr<typename P::Learner> learner;
  const Descriptor& descriptor;  ///< The learner's.
  typename P::Referee referee;
  std::vector<Watch<P>> watches{};

  /// Has the learner, the oracle and the monitors set their own series.
  void report(Record& record) const {
    Recorder for_learner(record, Writer::learner, descriptor.series);
    learner->report(for_learner);
    Recorder for_oracle(record, Writer::oracle);
    world.current().report(for_oracle);
    for (const Watch<P>& watch : watches) watch.report(record);
  }
};

}  // namespace askbench
