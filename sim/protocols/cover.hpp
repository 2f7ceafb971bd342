#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/protocol.hpp"
#include "sim/protocols/cover/objective.hpp"

namespace askbench {

template <class P>
class Phases;

/// Each round the learner orders the items; then objectives are revealed, and the loss is what the
/// shortest prefix that covers one costs, on average over them.
struct Cover {
  static constexpr std::string_view name = "cover";

  struct Setup {
    std::vector<double> costs;     ///< One for each item, above 0.
    double truncation = HUGE_VAL;  ///< No cover time counts for more than this.
    bool partial = false;          ///< Whether the objectives stay hidden.
    std::size_t advisers = 0;
    TieOrder ties{};  ///< Which of several equally good items a hindsight reference takes.

    std::size_t items() const { return costs.size(); }
    double loss(const CoverTime& time) const { return std::min(time.cost, truncation); }
  };

  /// Every item, once.
  using Action = std::vector<Item>;
  /// An ordering from each adviser; null if there are none.
  using Advice = std::shared_ptr<const std::vector<Action>>;

  struct Context {
    const Advice& advice;
  };

  /// The round's objectives. An oracle should hand out one object for one objective, so that
  /// references can count its rounds instead of replaying them.
  using Truth = std::vector<std::shared_ptr<const Objective>>;

  struct Feedback {
    Truth objectives{};  ///< Empty under partial information.
    /// Under partial information, each objective's 1 - F after each item, up to its cover time.
    std::vector<std::vector<double>> shortfalls{};
    Advice advice{};  ///< That of the query's round.
  };

  using Learner = LearnerOf<Cover>;

  class Oracle : public OracleOf<Cover> {
   public:
    /// That of the next round.
    virtual const Advice& advice() const;
  };

  /// A hindsight reference: one ordering, chosen with the objectives of all the rounds in view.
  using Reference = std::function<Action(const Setup& setup, const Truth& log)>;

  /// A learner that plays a reference's ordering for the rounds that `world` goes on to give. That
  /// must be oblivious, and is used up.
  static std::unique_ptr<Learner> foresee(const Reference& reference, Phases<Cover>& world,
                                          std::size_t rounds);

  class Referee {
   public:
    struct Score {
      double loss = 0;
      double uncovered = 0;
      Truth objectives;
      std::size_t phase = 0;
    };

    /// Regret is measured against `reference`, unless that is empty.
    Referee(const Setup& setup, std::size_t phases, Reference reference)
        : setup_(setup), phases_(phases), reference_(std::move(reference)) {}

    static bool exhausted() { return false; }
    static Context context(const Oracle& oracle) { return {oracle.advice()}; }
    void admit(const Action& order) const;
    Score score(const Action& order, const Truth& objectives, std::size_t phase) const;
    void charge(const Score& score);
    void measure(const Learner& learner, const Oracle& oracle, Recorder& recorder);
    /// The scoring pass: solves for the reference on the log, and fills in every checkpoint's
    /// regret.
    void conclude(Recorder& recorder) const;

   private:
    struct Tally {
      std::size_t rounds = 0;
      double loss = 0;
    };

    double quantile(double share) const;
    std::span<const std::shared_ptr<const Objective>> objectives_of(std::size_t round) const;
    /// At each checkpoint, against an ordering for each phase or one for all.
    std::vector<double> regrets(bool by_phase) const;

    const Setup& setup_;
    std::size_t phases_;
    Reference reference_;
    Tally tally_;
    double uncovered_ = 0;
    std::deque<double> recent_;
    std::map<double, std::size_t> rounds_by_loss_;
    std::vector<Tally> checkpoints_;
    Truth log_;  ///< Every round has equally many objectives.
    std::vector<std::size_t> logged_phases_;
  };

  static FamilyDescriptor descriptor();
  static Value::Table describe(const Action& order) {
    return {{"order", Value::List(order.begin(), order.end())}};
  }
  static Value::Table describe(const Feedback& /*feedback*/, const Referee::Score& score) {
    return {{"cover_time", score.loss}};
  }
};

}  // namespace askbench
