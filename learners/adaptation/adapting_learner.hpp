#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "learners/adaptation/predictors/predictor.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// What a learner makes of the labelled source.
enum class SourceUse : std::uint8_t { keep, weigh, ignore };

/// Which of the predictor's parameters a query rule reads too, or settles for the user.
struct RuleTraits {
  bool uses_k = false;
  bool uses_distance = false;
  std::optional<SourceUse> source_use{};  ///< Unless this is set, the user chooses by `source`.
};

/// Keeps the labels and predicts from them as its parameters say. A query rule derives from this
/// and adds `act`, so any rule goes with any predictor and distance.
class AdaptingLearner : public Adaptation::Learner {
 public:
  using Label = Adaptation::Label;

  /// The descriptor, with the predictor's parameters added.
  static Descriptor described(Descriptor descriptor, RuleTraits rule = {});

  explicit AdaptingLearner(const Briefing<Adaptation>& briefing, SourceUse use = SourceUse::keep);

  void observe(Ticket ticket, const Item& item, const Adaptation::Feedback& feedback) override;
  std::vector<Label> predict(const Adaptation::Points& points) const override;
  Label predict_arriving(const Adaptation::Points& target, Item item) const override;

 protected:
  const Geometry& geometry() const { return geometry_; }
  Predictor& predictor() { return *predictor_; }
  /// Drops the source's labels, and those of the target rows before this one.
  void forget_before(Item row);

 private:
  Geometry geometry_;
  Evidence evidence_;
  std::unique_ptr<Predictor> predictor_;
  Item oldest_ = 0;
};

/// Chooses, before any answer, the target points to ask, in order.
using QueryPlan = std::vector<Item> (*)(const Briefing<Adaptation>& briefing,
                                        const Geometry& geometry);

/// Asks the points of a plan, whatever the answers.
class PlanningLearner final : public AdaptingLearner {
 public:
  PlanningLearner(const Briefing<Adaptation>& briefing, QueryPlan plan,
                  SourceUse use = SourceUse::keep)
      : AdaptingLearner(briefing, use), plan_(plan(briefing, geometry())) {}

  Move act(const Adaptation::Context& context) override;

 private:
  std::vector<Item> plan_;
  std::size_t asked_ = 0;
};

}  // namespace askbench
