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
  const TrialNeighbours& around = geometry.around_sources(3 * k);
  std::vector<double> weights(geometry.sources());
  for (std::size_t id = 0; id < weights.size(); ++id) {
    const auto sources = static_cast<double>(geometry.sources_in(around[id]));
    const double targets = static_cast<double>(around.width()) - sources;
    weights[id] = sizes * (targets + 0.5) / (sources + 0.5);
  }
  return weights;
}

SourceUse chosen_source_use(const Parameters& parameters, SourceUse otherwise) {
  const Value* source = parameters.find("source");
  if (source == nullptr || source->text() == "keep") return otherwise;
  return source->text() == "weigh" ? SourceUse::weigh : SourceUse::ignore;
}

bool is_logistic(const Parameters& parameters) {
  return parameters["predictor"].text() == "logistic";
}

void check_predictor(const Parameters& parameters, const Outline& outline) {
  if (is_logistic(parameters) && outline.answers.classes.empty())
    parameters["predictor"].refuse(
        "logistic regression needs classes, and these labels are numbers");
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

Descriptor AdaptingLearner::described(Descriptor descriptor, RuleTraits rule) {
  using namespace types;
  const auto finds_no_neighbours = [rule](const Parameters& table) {
    return is_logistic(table) &&
           chosen_source_use(table, rule.source_use.value_or(SourceUse::keep)) != SourceUse::weigh;
  };
  const auto idle_k = [=](const Parameters& table, const Outline& /*outline*/) {
    return !rule.uses_k && finds_no_neighbours(table);
  };
  // The cosine distance does have an effect, as it scales the rows to unit length.
  const auto idle_distance = [=](const Parameters& table, const Outline& /*outline*/) {
    return !rule.uses_distance && finds_no_neighbours(table) &&
           table["distance"].text() != "cosine";
  };
  const auto idle_ridge = [](const Parameters& table, const Outline& /*outline*/) {
    return !is_logistic(table);
  };
  const auto idle_source = [](const Parameters& table, const Outline& /*outline*/) {
    return table["source"].text() == "weigh" && !is_logistic(table) && table["k"].count() == 1;
  };
  const char* const no_neighbours =
      "neither the logistic predictor nor this learner's query rule uses neighbours";
  auto& parameters = descriptor.parameters;
  parameters.insert(
      parameters.begin(),
      Parameter{"k", whole(1, 100'000), 7, "neighbours that vote"}.idle_if(idle_k, no_neighbours));
  parameters.insert(
      parameters.end(),
      {Geometry::parameter().idle_if(idle_distance, no_neighbours),
       {"predictor", one_of({"knn", "logistic"}), "knn",
        "knn takes the neighbours' vote or, in regression, their mean"},
       Parameter{"ridge", real_above(0), unset(),
                 fmt::format("the logistic predictor's penalty; by default {}", usual_ridge)}
           .idle_if(idle_ridge, "only the logistic predictor has one")});
  if (!rule.source_use) {
    parameters.push_back(
        Parameter{"source", one_of({"keep", "weigh", "ignore"}), "keep",
                  "what the predictor does with the source's labels; weigh is by importance"}
            .idle_if(idle_source, "with k = 1 the one neighbour decides, whatever its weight"));
  }
  descriptor.check = [own = std::move(descriptor.check)](const Parameters& given,
                                                         const Outline& outline) {
    check_predictor(given, outline);
    if (own) own(given, outline);
  };
  return descriptor;
}

AdaptingLearner::AdaptingLearner(const Briefing<Adaptation>& briefing, SourceUse use)
    : geometry_(briefing),
      evidence_{geometry_, briefing.setup.classes.size(), *briefing.setup.source.labels} {
  const Parameters& parameters = briefing.parameters;
  evidence_.labels.resize(evidence_.labels.size() + briefing.setup.target->rows());
  const std::size_t k = std::min(parameters["k"].count(), evidence_.labels.size());
  use = chosen_source_use(parameters, use);
  evidence_.source_counts = use != SourceUse::ignore;
  if (use == SourceUse::weigh) evidence_.source_weights = importance_weights(geometry_, k);
  const Value& ridge = parameters["ridge"];
  const double penalty = ridge.given() ? ridge.real() : usual_ridge;
  predictor_ = is_logistic(parameters) ? logistic_predictor(evidence_, penalty)
                                       : knn_predictor(evidence_, k);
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
