#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/protocol.hpp"

namespace askbench {

/// The learner has a labelled source sample and buys labels of a target sample, so as to predict
/// well on the target's distribution.
struct Adaptation {
  static constexpr std::string_view name = "adaptation";

  /// An index into the set-up's classes or, if it has none, a real value.
  using Label = double;
  using Points = std::shared_ptr<const Matrix>;

  struct Sample {
    Points points;
    std::shared_ptr<const std::vector<Label>> labels;
  };

  struct Setup {
    Sample source;
    /// In a stream, rows that have not yet arrived must not sway a learner.
    Points target;
    std::vector<std::string> classes;
    bool stream = false;  ///< Whether the target's rows arrive one by one, in order.
    /// What learners derive from the above, shared among them.
    std::shared_ptr<const Cache> derived = std::make_shared<Cache>();
    /// Whether the target's rows are already in a random order, drawn for this trial.
    bool shuffled = false;
  };

  struct Context {
    /// In a stream, the one point that may be asked now or never.
    std::optional<Item> arriving{};
  };

  /// A row of the target. Each may be asked once.
  using Action = Item;

  struct Feedback {
    Label label = 0;
  };

  struct Truth {
    Sample test;  ///< The held-out sample on which predictions are scored.
    std::shared_ptr<const std::vector<Label>> target_labels{};
    /// Each test point's row in its file; null if they are in order.
    std::shared_ptr<const std::vector<std::uint32_t>> test_rows{};
    std::optional<double> bayes{};  ///< The least error, or squared error, that any predictor has.
    /// Whether a target point lies where the source has support.
    std::function<bool(Item)> inside{};
    /// Where it is known, a lower bound on a ball's source mass over its target mass.
    std::function<double(std::span<const double> centre, double radius)> weight_ratio{};
  };

  class Learner : public LearnerOf<Adaptation> {
   public:
    /// A label for each point, from the answers so far. Calling it must change no later move.
    virtual std::vector<Label> predict(const Points& points) const = 0;
    /// The same for the point that has just arrived. Override it if one at a time can be faster.
    virtual Label predict_arriving(const Points& target, Item item) const;
    /// Called for every point of a stream, even once the learner can ask no more.
    virtual void arrive(Item /*item*/) {}
  };

  using Oracle = ItemOracle<Adaptation>;

  class Referee {
   public:
    struct Score {
      Item item = 0;
    };

    Referee(const Setup& setup, std::size_t /*phases*/)
        : setup_(setup), asked_(setup.target->rows()), open_(asked_.size()) {}

    bool exhausted() const { return open_ == 0; }
    bool streaming() const { return setup_.stream; }
    /// Shows the learner a round's point, and scores its prediction there before any label.
    void offer(std::size_t round, Learner& learner, const Oracle& oracle, const Recorder& recorder);
    Context context(const Oracle& /*oracle*/) const { return {arriving_}; }
    void admit(Item item) const;
    Score score(Item item, const Truth& truth, std::size_t phase);
    void charge(const Score& score) { unjudged_.push_back(score.item); }
    void measure(const Learner& learner, const Oracle& oracle, Recorder& recorder);
    void conclude(Recorder& recorder) const;

   private:
    double loss(Label predicted, Label truth) const;
    void measure_test(const Learner& learner, const Truth& truth, Recorder& recorder);
    void measure_classes(const Truth& truth, Recorder& recorder) const;

    const Setup& setup_;
    std::vector<bool> asked_;
    std::size_t open_;
    std::optional<Item> arriving_;
    std::vector<Item> unjudged_;  ///< Queries whose place in the source's support is not yet known.
    double judged_ = 0;
    double inside_ = 0;
    double running_loss_ = 0;
    std::deque<double> recent_losses_;
    std::vector<Label> predictions_;
    std::shared_ptr<const std::vector<std::uint32_t>> test_rows_;
  };

  static FamilyDescriptor descriptor();
  /// The series that only one of the classes has.
  static Series class_error(std::size_t index, std::string_view class_name);

  static Question question(const Oracle& oracle, Item item, const Feedback& feedback, bool margin);
  static double& answer_in(Feedback& feedback) { return feedback.label; }

  static Value::Table describe(Item item) { return {{"item", item}}; }
  static Value::Table describe(const Feedback& feedback, const Referee::Score& score);
};

}  // namespace askbench
