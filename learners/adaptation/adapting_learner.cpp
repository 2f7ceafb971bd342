#include "learners/adaptation/adapting_learner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace askbench {
namespace {

constexpr double usual_ridge = 1;

/// The target's density over the source's at each source point, from how many of each are among its
/// 3k nearest. Half a count is added to both, so that every vote has some weight.
std::vector<double> importance_weights(const Geometry& geometry, std::size_t k) {
  const double sizes = geometry.sources() / static_cast<double>(geometry.target()->rows());
  std::vector<double> weights(geometry.sources());
  nearest_neighbours(
      *stack(geometry.source(), geometry.target()), *geometry.source(), 3 * k + 1,
      [&](std::size_t id, std::span<const Neighbour> nearest) {
        const auto targets = static_cast<double>(std::ranges::count_if(
            nearest, [&](const Neighbour& each) { return each.id >= geometry.sources(); }));
        const double others = static_cast<double>(nearest.size() - 1) - targets;
        weights[id] = sizes * (targets + 0.5) / (others + 0.5);
      },
      geometry.norm());
  return weights;
}

void check_predictor(const Parameters& parameters, const Outline& outline) {
  const bool logistic = parameters["predictor"].text() == "logistic";
  if (logistic && outline.answers.classes.empty())
    parameters["predictor"].refuse(
        "logistic regression needs classes, and these labels are numbers");
  if (!logistic && parameters["ridge"].given())
    parameters["ridge"].refuse("only the logistic predictor has one");
  const Value* source = parameters.find("source");
  if (source != nullptr && source->text() == "weigh" && outline.offers(Trait::stream))
    source->refuse("the weights come from the whole target, which a stream has not yet shown");
  constexpr std::size_t most_neighbours = std::size_t{1} << 29U;
  for (const char* key : {"k", "k_prime"}) {
    const Value* count = parameters.find(key);
    if (count != nullptr && count->count() * outline.items > most_neighbours)
      count->expected(
          fmt::format("at most {} for so large a target", most_neighbours / outline.items));
  }
}

}  // namespace

Descriptor AdaptingLearner::described(Descriptor descriptor, bool chooses_source) {
  using namespace types;
  auto& parameters = descriptor.parameters;
  parameters.insert(parameters.begin(), {"k", whole(1, 100'000), 7, "neighbours that vote"});
  parameters.insert(
      parameters.end(),
      {Geometry::parameter(),
       {"predictor", one_of({"knn", "logistic"}), "knn",
        "knn takes the neighbours' vote or, in regression, their mean"},
       {"ridge", real_above(0), unset(),
        fmt::format("the logistic predictor's penalty; by default {}", usual_ridge)}});
  if (chooses_source) {
    parameters.push_back(
        {"source", one_of({"keep", "weigh", "ignore"}), "keep",
         "what the predictor does with the source's labels; weigh is by importance"});
  }
  descriptor.check = [own = std::move(descriptor.check)](const Parameters& given,
                                                         const Outline& outline) {
    check_predictor(given, outline);
    if (own) own(given, outline);
  };
  return descriptor;
}

AdaptingLearner::AdaptingLearner(const Briefing<Adaptation>& briefing, SourceUse use)
    : evidence_{Geometry::of(briefing.setup, briefing.parameters["distance"].text()),
                briefing.setup.classes.size(), *briefing.setup.source.labels} {
  const Parameters& parameters = briefing.parameters;
  evidence_.labels.resize(evidence_.labels.size() + briefing.setup.target->rows());
  const std::size_t k = std::min(parameters["k"].count(), evidence_.labels.size());
  if (const Value* source = parameters.find("source");
      source != nullptr && source->text() != "keep")
    use = source->text() == "weigh" ? SourceUse::weigh : SourceUse::ignore;
  evidence_.source_counts = use != SourceUse::ignore;
  if (use == SourceUse::weigh) {
    evidence_.source_weights = briefing.setup.derived->get(
        fmt::format("importance {} {}", parameters["distance"].text(), k),
        [&] { return importance_weights(geometry(), k); });
  }
  const Value& ridge = parameters["ridge"];
  const double penalty = ridge.given() ? ridge.real() : usual_ridge;
  predictor_ = parameters["predictor"].text() == "knn" ? knn_predictor(evidence_, k)
                                                       : logistic_predictor(evidence_, penalty);
}

void AdaptingLearner::observe(Ticket /*ticket*/, const Item& item,
                              const Adaptation::Feedback& feedback) {
  if (item < oldest_) return;
  evidence_.labels[geometry().sources() + item] = feedback.label;
  evidence_.bought.push_back(item);
}

void AdaptingLearner::forget_before(Item row) {
  oldest_ = row;
  if (std::exchange(evidence_.source_counts, false)) evidence_.forgotten += geometry().sources();
  evidence_.forgotten += std::erase_if(evidence_.bought, [&](Item each) { return each < row; });
}

std::vector<Adaptation::Label> AdaptingLearner::predict(const Adaptation::Points& points) const {
  return predictor_->predict(geometry().embedded(points));
}

Adaptation::Label AdaptingLearner::predict_arriving(const Adaptation::Points& /*target*/,
                                                    Item item) const {
  return predictor_->predict_target(item);
}

PlanningLearner::Move PlanningLearner::act(const Adaptation::Context& context) {
  if (asked_ == plan_.size()) return Done{};
  if (context.arriving && *context.arriving != plan_[asked_]) return Pass{};
  return plan_[asked_++];
}

}  // namespace askbench
