#include <cmath>
#include <utility>

#include "learners/builtin.hpp"
#include "learners/search/models/radius.hpp"
#include "learners/search/models/uniform_choice.hpp"

namespace askbench {
namespace {

/// OFUL on features that are weighted by whether they have been marked, rebuilt from the whole
/// history when another is. Weighting a feature by w is the same as dividing its ridge by w^2.
///
/// The hard learner drops unmarked features, so it must also play uniformly to have them marked.
class FeatureFeedback final : public Search::Learner {
 public:
  FeatureFeedback(const Briefing<Search>& briefing, bool hard)
      : setup_(briefing.setup),
        hard_(hard),
        ridge_(briefing.parameters["ridge"].real()),
        marked_weight_(hard ? 1 : std::sqrt(briefing.parameters["boost"].real())),
        radius_(chosen_radius(briefing)),
        random_(briefing.random),
        ties_(briefing.ties),
        uniform_(setup_.features->rows()),
        weights_(setup_.features->columns(), hard ? 0 : 1) {
    for (const auto& [item, reward] : setup_.start) history_.push_back({item, reward, nullptr});
  }

  Move act(const Search::Context& context) override {
    rounds_ += 1;
    if (hard_ && (!any_marked_ || random_.uniform() < 1 / std::sqrt(rounds_)))
      return uniform_.draw(context.closed, random_);
    if (!regression_) {
      regression_ = std::make_unique<Regression>(weigh_columns(setup_.features, weights_),
                                                 setup_.changing(), ridge_, ties_);
    }
    regression_->offer(context.arms == setup_.features ? nullptr
                                                       : weigh_columns(context.arms, weights_));
    for (const auto& [item, reward, row] :
         std::span(history_).subspan(regression_->observations())) {
      regression_->add(row ? weigh_columns(row, weights_) : nullptr, row ? 0 : item, reward);
    }
    return regression_->best({.linear = radius_(*regression_)}, context.closed);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    const auto row = feedback.arms
                         ? std::make_shared<DenseMatrix>(weights_.size(), feedback.arms->row(item))
                         : nullptr;
    history_.push_back({item, feedback.reward, row});
    for (const std::uint32_t feature : feedback.marks) {
      if (std::exchange(weights_[feature], marked_weight_) != marked_weight_) regression_ = nullptr;
      any_marked_ = true;
    }
  }

 private:
  struct Played {
    Item item;
    double reward;
    Search::Arms row;  ///< Its features, unless they were those of the first round.
  };

  const Search::Setup& setup_;
  bool hard_;
  double ridge_;
  double marked_weight_;
  Radius radius_;
  Random random_;
  TieOrder ties_;
  UniformChoice uniform_;
  std::vector<double> weights_;
  bool any_marked_ = false;
  double rounds_ = 0;
  std::vector<Played> history_;
  std::unique_ptr<Regression> regression_;  ///< Null until it is next needed.
};

}  // namespace

void add_feature_feedback(Registry& registry) {
  registry.add_learner<Search, FeatureFeedback>(
      {.name = "ff-oful",
       .summary = "Plays oful on the marked features alone. It plays uniformly until one is "
                  "marked, and then with chance 1 / sqrt(t).",
       .source = "after Oswal, Bhargava and Nowak, AAAI 2020; its constants are not checked "
                 "against the paper",
       .parameters = radius_parameters(),
       .capabilities = {Capability::randomised},
       .needs = {Trait::marks}},
      true);
  registry.add_learner<Search, FeatureFeedback>(
      {.name = "soft-ff-oful",
       .summary = "Plays oful on all the features, with a smaller ridge on those that are marked.",
       .source = "after Poulis and Dasgupta, 2017",
       .parameters = radius_parameters(
           {{"boost", types::real_from(1), 10.0, "a marked feature's ridge is divided by this"}}),
       .needs = {Trait::marks}},
      false);
}

}  // namespace askbench
