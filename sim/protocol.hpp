#pragma once

// What a family of problems must declare in order to be played by the engine.

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "sim/roles.hpp"

namespace askbench {

/// How the results of a family are usually read, which may depend on the oracle.
struct Presentation {
  /// Learners are ranked by the first of these that is recorded.
  std::vector<std::string_view> headlines;
  /// The x axis of learning curves: `step`, or a series. If that is not recorded, it is `step`.
  std::string_view axis = "step";
};

/// All that a family says of itself, once. Parsing, analysis and the commands go by this alone.
struct FamilyDescriptor {
  std::vector<Series> metrics;  ///< What its referee records.
  Presentation (*presentation)(const Outline&);
  std::vector<std::string> details{};  ///< What `store` may name.
  std::string_view control{};          ///< A learner that should fail any bound on performance.
  std::string_view reference{};        ///< The default hindsight reference, if regret needs one.
  /// The metrics that are measured against it. It is solved for only if one is recorded.
  std::vector<std::string_view> against_reference{};
  /// A mean and a regret from which a figure can work out the reference's own curve.
  std::string_view reference_level{};
  std::string_view reference_regret{};
  /// The metrics that become usual once a scenario has a `[[change]]`.
  std::vector<std::string_view> usual_with_change{};
  /// Whether `Done` is a fair move. If it is not, the trial ends as `quit`.
  bool may_stop = false;
  std::string_view starter{};  ///< The scenario that `askbench init` prints.
};

/// A referee knows the legal moves and keeps the score. The engine builds one for each learner in
/// each trial, from the set-up and the number of phases, and calls these in the order given.
template <class R, class P>
concept RefereeOf =
    std::copy_constructible<R> &&
    requires(R referee, const typename P::Action& action, const typename P::Truth& truth,
             const typename P::Oracle& oracle, const typename P::Learner& learner,
             const typename R::Score& score, std::size_t phase, Recorder& recorder) {
      // Whether no legal move is left, which ends the trial fairly.
      { referee.exhausted() } -> std::same_as<bool>;
      // What the learner is shown of the coming round.
      { referee.context(oracle) } -> std::same_as<typename P::Context>;
      // Throws `IllegalMove` for a move that breaks the rules, and changes nothing.
      referee.admit(action);
      // Scores a query as it is issued, against the truth of its round.
      { referee.score(action, truth, phase) } -> std::same_as<typename R::Score>;
      // Adds a score to the totals. Each comes once, in the order of issue, answered or not.
      referee.charge(score);
      // Sets the metrics at a checkpoint. How often it is called must change no value.
      referee.measure(learner, oracle, recorder);
    };

/// A protocol is a struct of types and two or three functions:
///
/// - `Setup` is public from the start, and `Context` in one round.
/// - The learner makes an `Action`, and is given `Feedback`. `Truth` is hidden from it.
/// - `Learner` and `Oracle` are, or derive from, the classes of roles.hpp.
/// - `describe` gives the fields with which a query and an answer appear in a trace.
template <class P>
concept Protocol =
    std::derived_from<typename P::Learner, LearnerOf<P>> &&
    std::derived_from<typename P::Oracle, OracleOf<P>> && RefereeOf<typename P::Referee, P> &&
    requires(const typename P::Action& action, const typename P::Feedback& feedback,
             const typename P::Referee::Score& score) {
      typename P::Setup;
      { P::name } -> std::convertible_to<std::string_view>;
      { P::descriptor() } -> std::same_as<FamilyDescriptor>;
      { P::describe(action) } -> std::same_as<Value::Table>;
      { P::describe(feedback, score) } -> std::same_as<Value::Table>;
    };

// The optional hooks.

/// Its answers are single values, which labelers can get wrong. `question` puts a query to them,
/// and `answer_in` is the place of their answer in the feedback.
template <class P>
concept Questioned = requires(typename P::Feedback& feedback) {
  &P::question;
  { P::answer_in(feedback) } -> std::same_as<double&>;
};

/// If its referee is `streaming`, each round starts with an `offer`, to be taken or passed.
template <class P>
concept Streamable = requires(const typename P::Referee& referee) {
  &P::Referee::offer;
  { referee.streaming() } -> std::same_as<bool>;
};

/// Its referee `hear`s each answer that reaches the learner.
template <class P>
concept Overheard = requires(typename P::Referee& referee, const typename P::Feedback& feedback) {
  referee.hear(feedback);
};

/// Before each move, its referee can `uphold` what the learner needs, and fail the trial if an
/// oracle has ceased to offer that.
template <class P>
concept Upheld = requires(const typename P::Referee& referee, std::span<const Trait> needs,
                          const typename P::Oracle& oracle) { referee.uphold(needs, oracle); };

/// Its referee can `conclude` a trial with what only hindsight tells.
template <class P>
concept Concluded =
    requires(typename P::Referee& referee, Recorder& recorder) { referee.conclude(recorder); };

/// Its regret is measured against a hindsight `Reference`, which the referee takes as a third
/// argument, and which `foresee` turns into a learner.
template <class P>
concept HasReferences = requires {
  typename P::Reference;
  &P::foresee;
};

}  // namespace askbench
