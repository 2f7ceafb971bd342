#include "oracles/cover/topic_objective.hpp"

#include <algorithm>
#include <numeric>

namespace askbench {

class TopicObjective::Served final : public Coverage {
 public:
  explicit Served(const TopicObjective& objective)
      : objective_(objective), levels_(objective.topics_.size()), deficit_(objective.need_) {}

  std::unique_ptr<Coverage> copy() const override { return std::make_unique<Served>(*this); }
  double deficit() const override { return deficit_; }

  void gains(std::span<double> gains) const override {
    const SparseRows& by_topic = objective_.strengths_->by_topic;
    std::ranges::fill(gains, 0);
    for (std::size_t wanted = 0; wanted < levels_.size(); ++wanted) {
      const auto items = by_topic.columns_of(objective_.topics_[wanted]);
      const auto strengths = by_topic.values_of(objective_.topics_[wanted]);
      const double weight = objective_.weights_[wanted];
      const double level = levels_[wanted];
      for (std::size_t i = 0; level != 1 && i < items.size(); ++i)
        gains[items[i]] += weight * rise(level, strengths[i]);
    }
    // Held in locals, since a store of a gain could change any member.
    const double deficit = deficit_;
    const double slack = tolerance * objective_.need_;
    for (double& gain : gains) gain = capped(gain, deficit, slack);
    for (const Item item : used_) gains[item] = 0;
  }

  void add(Item item) override {
    const auto topics = objective_.strengths_->by_item.columns_of(item);
    const auto strengths = objective_.strengths_->by_item.values_of(item);
    const std::vector<std::uint32_t>& wanted = objective_.topics_;
    double sum = 0;
    // Each list is searched for the other's next topic, as either may be much the longer.
    auto served = topics.begin();
    for (auto next = wanted.begin(); next != wanted.end() && served != topics.end();) {
      if (*served < *next) {
        served = std::lower_bound(served, topics.end(), *next);
      } else if (*next < *served) {
        next = std::lower_bound(next, wanted.end(), *served);
      } else {
        const auto place = next++ - wanted.begin();
        const double gained = rise(levels_[place], strengths[served++ - topics.begin()]);
        levels_[place] += gained;
        sum += objective_.weights_[place] * gained;
      }
    }
    deficit_ -= capped(sum, deficit_, tolerance * objective_.need_);
    used_.push_back(item);
  }

  double weight_served() const {
    return std::inner_product(levels_.begin(), levels_.end(), objective_.weights_.begin(), 0.0);
  }

 private:
  double rise(double level, double strength) const {
    return objective_.service_ == Service::best ? std::max(0.0, strength - level)
                                                : strength * (1 - level);
  }

  static double capped(double gain, double deficit, double slack) {
    return deficit - gain <= slack ? deficit : gain;
  }

  const TopicObjective& objective_;
  std::vector<double> levels_;  ///< How well each wanted topic is served so far.
  std::vector<Item> used_;
  double deficit_;
};

TopicObjective::TopicObjective(std::shared_ptr<const Strengths> strengths,
                               std::span<const double> weights, Service service, double need)
    : strengths_(std::move(strengths)), service_(service), need_(need) {
  for (std::uint32_t topic = 0; topic < weights.size(); ++topic) {
    if (weights[topic] == 0) continue;
    topics_.push_back(topic);
    weights_.push_back(weights[topic]);
  }
}

double TopicObjective::most_served(const std::shared_ptr<const Strengths>& strengths,
                                   std::span<const double> weights, Service service) {
  const TopicObjective objective(strengths, weights, service, 0);
  Served all(objective);
  for (Item item = 0; item < strengths->by_item.size(); ++item) all.add(item);
  return all.weight_served();
}

std::unique_ptr<Coverage> TopicObjective::start() const { return std::make_unique<Served>(*this); }

}  // namespace askbench
