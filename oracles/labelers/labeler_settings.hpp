#pragma once

#include <vector>

#include "oracles/labelers/crowd.hpp"
#include "oracles/labelers/latency.hpp"
#include "oracles/labelers/merger.hpp"
#include "oracles/labelers/noise.hpp"
#include "sim/engine/labelers.hpp"

namespace askbench {

/// A scenario's `[labelers]`, checked against its oracle and with its files read.
struct LabelerSettings {
  /// Labelers who are alike.
  struct Group {
    std::size_t count;
    Latency latency;
    double price;
    Hours hours;
    double abstain;
    double lose;
    Noise noise;
  };

  /// Who repeats a mistake when asked about the same item again.
  enum class Persistence : std::uint8_t { none, labeler, item };

  static std::vector<Parameter> parameters();
  /// What labelers can record.
  static std::vector<Series> all_series();

  /// `oracle` holds the oracle's parameters.
  LabelerSettings(const Parameters& settings, const Parameters& oracle, const Outline& outline,
                  const Inputs& inputs);

  /// Whether time passes or answers go missing; if not, the queue has nothing to tell.
  bool eventful() const;
  /// Whether the clock can move at all.
  bool takes_time() const;
  /// Whether a query can go unanswered, or be issued again.
  bool lossy() const;
  /// Whether each answer reaches the learner before its next turn.
  bool prompt() const;
  /// Whether every answer is the oracle's own.
  bool faithful() const;
  /// What they record, and what more of the engine's series is then usual.
  std::vector<Series> series() const;
  /// The most queries, up to `horizon`, that cost and time allow, and whether chance can allow
  /// fewer.
  std::pair<std::size_t, bool> affordable(const Budget& budget, std::size_t horizon) const;

  std::vector<Group> groups;
  std::size_t count = 0;
  double least_price = HUGE_VAL;
  double most_price = 0;
  Pacing pacing;
  double timeout = HUGE_VAL;
  std::size_t retries = 0;
  std::size_t votes = 1;
  Answers answers;
  bool classes = true;  ///< Whether what the labelers say is one of the classes.
  Merger::Rule merge = Merger::Rule::majority;
  Persistence persistence = Persistence::none;
  double corruption = 0;
  const Crowd* crowd = nullptr;

 private:
  void add_group(const Parameters& labeler, const Outline& outline, const Inputs& inputs);
  void take_crowd(const Parameters& settings, const Parameters& oracle, const Outline& outline,
                  const Inputs& inputs);
  void take_pacing(const Parameters& settings);
};

}  // namespace askbench
