#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/protocol.hpp"

namespace askbench {

/// Each round the learner picks an item, known by its features, and earns a reward.
struct Search {
  static constexpr std::string_view name = "search";

  /// A row of features for each item.
  using Arms = std::shared_ptr<const Matrix>;

  using Example = Observation;

  /// What the oracle declares of its rewards.
  struct Rewards {
    double noise_bound = 0;  ///< R: they are R-sub-Gaussian.
    double theta_bound = 0;  ///< S: the parameter is at most this long.
    double low = 0;          ///< Their means lie from here...
    double high = 0;         ///< ...to here.
    bool binary = false;     ///< Whether each is `low` or `high`.
    /// In a pool, an item is positive if its reward is above this.
    std::optional<double> threshold{};
  };

  struct Setup {
    Arms features;        ///< If they change, those of the first round.
    bool repeats = true;  ///< Whether an item may be played again.
    /// Set if every round has new features, to rows as long and as short as any of those.
    Arms extremes{};
    std::vector<Example> start{};  ///< Free observations, which count as shown.
    Rewards rewards{};
    std::size_t goal = 0;  ///< The number of positives whose finding is timed, if any.

    bool changing() const { return extremes != nullptr; }
    const RowLengths& lengths() const { return row_lengths(changing() ? *extremes : *features); }
  };

  struct Context {
    const Arms& arms;
    /// Non-zero for the items that may not be played: shown or pending, in a pool without repeats.
    /// At least one item is open.
    std::span<const std::uint8_t> closed;
  };

  using Action = Item;

  struct Feedback {
    double reward = 0;
    std::vector<std::uint32_t> marks{};  ///< Features marked as relevant, in rising order.
    Arms arms{};                         ///< Those of the query's round, if they change.
  };

  using Means = std::shared_ptr<const std::vector<double>>;

  /// Each item's mean reward, and which features matter.
  class Truth {
   public:
    using Flags = std::shared_ptr<const std::vector<std::uint8_t>>;

    /// Without a threshold, the positives are the best items.
    explicit Truth(std::vector<double> means, std::optional<double> threshold = {},
                   Flags relevant = {}, std::vector<double> theta = {});

    double mean(Item item) const { return (*means_)[item]; }
    const Means& means() const { return means_; }
    /// The items from best to worst. The positives come first.
    std::span<const Item> ranking() const { return ranking_; }
    std::size_t positives() const { return positives_; }
    bool positive(Item item) const {
      return positives_ > 0 && mean(item) >= mean(ranking_[positives_ - 1]);
    }
    /// The parameter in which the means are linear; empty if there is none.
    std::span<const double> theta() const { return theta_; }
    bool relevant(std::size_t feature) const { return relevant_ && (*relevant_)[feature] != 0; }

   private:
    Means means_;
    std::vector<Item> ranking_;
    std::size_t positives_;
    Flags relevant_;
    std::vector<double> theta_;
  };

  /// What a linear learner believes of an item of the round last offered.
  struct Belief {
    Prediction prediction;
    double radius;
    double log_det;  ///< ln(det V / ridge^d)
  };

  class Learner : public LearnerOf<Search> {
   public:
    /// The probe for monitors, which a learner that is `Capability::probed` overrides.
    virtual Belief belief(Item item) const;
    /// The centre of its confidence ellipsoid, likewise.
    virtual std::span<const double> estimate() const;
  };

  class Oracle : public ItemOracle<Search> {
   public:
    /// The features of the next round.
    virtual const Arms& arms() const { return setup().features; }
  };

  class Referee {
   public:
    struct Score {
      double reward = 0;  ///< Its mean.
      double regret = 0;
      double static_regret = 0;
      bool found = false;
      /// Every item's mean, if they are not those of the round before.
      Means means{};
    };

    Referee(const Setup& setup, std::size_t phases);

    bool exhausted() const { return open_ == 0; }
    Context context(const Oracle& oracle) const { return {oracle.arms(), closed_}; }
    void uphold(std::span<const Trait> needs, const Oracle& oracle) const {
      if (oracle.arms() != setup_.features) refuse_changed_features(needs);
    }
    void admit(Item item) const {
      if (item >= closed_.size() || closed_[item] != 0) reject(item);
    }
    Score score(Item item, const Truth& truth, std::size_t phase);
    void charge(const Score& score);
    void hear(const Feedback& feedback);
    void measure(const Learner& learner, const Oracle& oracle, Recorder& recorder) const;

   private:
    [[noreturn]] void reject(Item item) const;
    static void refuse_changed_features(std::span<const Trait> needs);
    double hindsight_regret() const;

    /// How far down a ranking the closed items reach.
    struct Cursor {
      Means ranked{};
      std::size_t place = 0;
    };

    /// Consecutive rounds that had the same means.
    struct Run {
      Means means{};
      double rounds = 0;
      double reward = 0;  ///< The sum of the means of the items played.

      double lead(std::size_t item) const { return rounds * (*means)[item] - reward; }
    };

    const Setup& setup_;
    bool varies_;   ///< Whether the means may differ between rounds.
    Means scored_;  ///< The means of the latest round.
    std::vector<std::uint8_t> closed_;
    std::vector<std::uint8_t> given_;  ///< The items that were closed from the start.
    std::size_t open_;
    std::vector<Cursor> best_open_;  ///< One for each phase.
    std::size_t best_static_ = 0;    ///< The place that the best fixed choice has reached.
    Run run_;
    /// What each item would have gained on the learner before this run; empty during the first.
    std::vector<double> leads_;
    std::vector<std::uint8_t> marked_;
    std::size_t steps_ = 0;
    std::size_t found_ = 0;
    std::size_t goal_step_ = 0;
    double regret_ = 0;
    double static_regret_ = 0;
  };

  static FamilyDescriptor descriptor();
  /// Further series that the referee records, for the oracles that offer them.
  static Series recall();
  static Series queries_to_goal();
  static Series features_found();

  static Question question(const Oracle& oracle, Item item, const Feedback& feedback, bool margin);
  static double& answer_in(Feedback& feedback) { return feedback.reward; }
  /// The outline's `answers`, for rewards that are binary or not.
  static Answers answers(bool binary);

  static Value::Table describe(Item item) { return {{"item", item}}; }
  static Value::Table describe(const Feedback& feedback, const Referee::Score& score);
};

}  // namespace askbench
