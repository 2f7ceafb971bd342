#pragma once

// The parts that a component can play in a trial, for any protocol `P` (see protocol.hpp).

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/item.hpp"
#include "sim/random.hpp"
#include "sim/recorder.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// Numbers a trial's queries from 0, in the order in which they were issued.
using Ticket = std::uint64_t;

/// Ask nothing until another answer, or another round, has come. The wait is counted, as it puts
/// the learner on other terms than one that plays each round as it comes. Within a batch it stalls.
struct Wait {};
/// Let the point that a stream offers go by.
struct Pass {};
/// Ask nothing ever again. Answers still pending are delivered. Unless the family makes stopping a
/// fair move, as adaptation does, the trial counts as quit.
struct Done {};

/// Anything that can record the named series that its descriptor declares.
class Reporter {
 public:
  virtual ~Reporter() = default;
  /// Called at checkpoints. How often it is called must not change anything else.
  virtual void report(Recorder& /*recorder*/) const {}

 protected:
  Reporter() = default;
  Reporter(const Reporter&) = default;
  Reporter(Reporter&&) = default;
  Reporter& operator=(const Reporter&) = default;
  Reporter& operator=(Reporter&&) = default;
};

/// All that a learner is told before a trial. The references outlive the learner.
template <class P>
struct Briefing {
  const Parameters& parameters;
  const typename P::Setup& setup;
  std::size_t horizon;  ///< The most queries that the horizon and the budgets allow.
  Random random;
  std::size_t rounds = horizon;  ///< The most rounds. In a stream, not each is a query.
  bool may_be_cut = false;       ///< Whether a budget may run out sooner, by chance.
  TieOrder ties{};               ///< Which of several equally good rows to take.
};

/// A learner is built from a `Briefing` for each trial. It never holds the oracle.
template <class P>
class LearnerOf : public Reporter {
 public:
  using Move = std::variant<typename P::Action, Wait, Pass, Done>;

  /// Called whenever a labeler is free, so earlier queries may still be unanswered.
  virtual Move act(const typename P::Context& context) = 0;
  /// Called at most once for each query, in the order in which the answers arrive.
  virtual void observe(Ticket ticket, const typename P::Action& action,
                       const typename P::Feedback& feedback) = 0;
  /// Called instead if the labelers give a query up.
  virtual void miss(Ticket /*ticket*/, const typename P::Action& /*action*/) {}
  /// Fields that a trace adds to the action just chosen, such as its `score` or `probability`.
  virtual Value::Table explain(const typename P::Action& /*action*/) const { return {}; }
};

/// Something that an oracle may offer, and that a learner may need.
enum class Trait : std::uint8_t {
  repeats,
  pool,
  fixed_items,
  marks,
  whole_target,
  stream,
  oblivious,
  full_information,
  margins,
  classes,
};

/// What an oracle's answers are, and so how labelers can get them wrong. Objectives are neither.
struct Answers {
  std::vector<std::string> classes{};
  /// Whether they are numbers. If there are classes too, those are a question's `low` and `high`.
  bool numeric = false;
};

/// A query as labelers see it.
struct Question {
  std::uint32_t item = 0;  ///< Its row in its file.
  double answer = 0;       ///< The oracle's.
  double low = 0;          ///< Numeric answers mostly lie from here...
  double high = 0;         ///< ...to here.
  double margin = 1;       ///< From 0 on the boundary between classes to 1 far from it.
  bool prized = false;     ///< Whether a wrong answer would hurt the learner.
};

using Constants = std::map<std::string, double, std::less<>>;

/// What is known of an oracle before any trial is drawn.
struct Outline {
  std::size_t items = 0;
  std::optional<std::size_t> horizon{};  ///< The default, where there is a natural one.
  std::vector<Trait> traits{};
  std::vector<Series> series{};        ///< What it records with these parameters.
  std::vector<std::string> notes{};    ///< What it understood of its data, for `validate`.
  std::string caveat{};                ///< What every reader of its results must be told.
  std::vector<std::string> omitted{};  ///< Metrics of the family that mean nothing here.
  Answers answers{};
  /// What theorems need to know of it, such as `dimension` or `lipschitz`.
  Constants constants{};
  std::size_t tasks = 0;  ///< Unless 0, trial i poses task i modulo this.

  bool offers(Trait trait) const { return std::ranges::count(traits, trait) > 0; }
};

/// An oracle is built from its `Parameters` and the `Inputs` once for each sweep point, and refuses
/// bad ones there. It is then copied and drawn for each trial, and that is copied for each learner,
/// so it keeps anything large behind a pointer to const. The inputs outlive it.
template <class P>
class OracleOf : public Reporter {
 public:
  virtual Outline outline() const = 0;
  /// Draws one trial's world.
  virtual void draw(const Streams& streams) = 0;

  /// The trial's order of ties. An oracle whose items are drawn in a random order may keep that.
  virtual TieOrder ties(const Streams& streams) const { return streams.ties(); }

  virtual const typename P::Setup& setup() const = 0;
  /// Plays one round. The action is legal.
  virtual typename P::Feedback answer(const typename P::Action& action) = 0;
  /// The truth of the round last played, beneath any noise.
  virtual const typename P::Truth& truth() const = 0;
};

/// An oracle that is asked about items.
template <class P>
class ItemOracle : public OracleOf<P> {
 public:
  /// An item's row in the file that it came from.
  virtual std::uint32_t origin(Item item) const { return item; }
  /// As in a `Question`. An oracle that overrides this offers `Trait::margins`.
  virtual double margin(Item /*item*/) const { return 1; }
};

/// A monitor watches one learner's trial and may see the truth. It judges a claim of the form
/// "this never exceeds that"; the engine stores the worst ratio of the two and its step. It is
/// built from the learner's `Briefing`.
template <class P>
class Monitor : public Reporter {
 public:
  /// The ratio at a query that the learner has just chosen, if the claim speaks of queries.
  virtual std::optional<double> at_query(const typename P::Learner& /*learner*/,
                                         const typename P::Action& /*action*/,
                                         const typename P::Truth& /*truth*/) {
    return std::nullopt;
  }
  /// The ratio once the learner has observed an answer, if the claim speaks of answers.
  virtual std::optional<double> at_answer(const typename P::Learner& /*learner*/,
                                          const typename P::Action& /*action*/,
                                          const typename P::Feedback& /*feedback*/) {
    return std::nullopt;
  }
  /// The ratio when the trial has ended, if the claim speaks of the whole.
  virtual std::optional<double> at_end(const typename P::Learner& /*learner*/,
                                       const typename P::Truth& /*truth*/) {
    return std::nullopt;
  }
};

}  // namespace askbench
