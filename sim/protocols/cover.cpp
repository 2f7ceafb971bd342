#include "sim/protocols/cover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "sim/engine/phases.hpp"
#include "sim/error.hpp"
#include "sim/protocols/builtin.hpp"

namespace askbench {
namespace {

class FixedOrder final : public Cover::Learner {
 public:
  explicit FixedOrder(Cover::Action order) : order_(std::move(order)) {}

  Move act(const Cover::Context& /*context*/) override { return order_; }
  void observe(Ticket /*ticket*/, const Cover::Action& /*order*/,
               const Cover::Feedback& /*feedback*/) override {}

 private:
  Cover::Action order_;
};

constexpr std::size_t recent_rounds = 100;

}  // namespace

const Cover::Advice& Cover::Oracle::advice() const {
  static const Advice none;
  return none;
}

std::unique_ptr<Cover::Learner> Cover::foresee(const Reference& reference, Phases<Cover>& world,
                                               std::size_t rounds) {
  const Setup& setup = world.current().setup();
  const Action any_order = first_items(setup.items());
  Truth log;
  for (std::size_t round = 0; round < rounds; ++round) {
    world.enter(round, 0);
    world.answer(any_order);
    std::ranges::copy(world.current().truth(), std::back_inserter(log));
  }
  return std::make_unique<FixedOrder>(reference(setup, log));
}

void Cover::Referee::admit(const Action& order) const {
  if (order.size() != setup_.items()) {
    throw IllegalMove(fmt::format("an ordering of {} items, not {}", order.size(), setup_.items()));
  }
  std::vector<std::uint8_t> placed(order.size());
  for (const Item item : order) {
    if (item >= placed.size() || placed[item]++ > 0) {
      throw IllegalMove(fmt::format("item {} of the ordering is repeated or unknown", item));
    }
  }
}

Cover::Referee::Score Cover::Referee::score(const Action& order, const Truth& objectives,
                                            std::size_t phase) const {
  Score score{.objectives = reference_ ? objectives : Truth{}, .phase = phase};
  for (const auto& objective : objectives) {
    const CoverTime time = cover_time(*objective, order, setup_.costs);
    score.loss += setup_.loss(time);
    score.uncovered += time.covered ? 0 : 1;
  }
  score.loss /= static_cast<double>(objectives.size());
  return score;
}

void Cover::Referee::charge(const Score& score) {
  ++tally_.rounds;
  tally_.loss += score.loss;
  uncovered_ += score.uncovered;
  ++rounds_by_loss_[score.loss];
  recent_.push_back(score.loss);
  if (recent_.size() > recent_rounds) recent_.pop_front();
  std::ranges::copy(score.objectives, std::back_inserter(log_));
  if (reference_ && phases_ > 1) logged_phases_.push_back(score.phase);
}

/// The least loss that at least this share of the rounds do not exceed.
double Cover::Referee::quantile(double share) const {
  std::size_t rounds = 0;
  return std::ranges::find_if(
             rounds_by_loss_,
             [&](const auto& entry) {
               rounds += entry.second;
               return static_cast<double>(rounds) / static_cast<double>(tally_.rounds) >= share;
             })
      ->first;
}

void Cover::Referee::measure(const Learner& /*learner*/, const Oracle& /*oracle*/,
                             Recorder& recorder) {
  checkpoints_.push_back(tally_);
  recorder.set("loss", tally_.loss);
  recorder.set("uncovered", uncovered_);
  if (tally_.rounds == 0) return;
  recorder.set("cover_time", tally_.loss / static_cast<double>(tally_.rounds));
  recorder.set("recent_cover_time", std::accumulate(recent_.begin(), recent_.end(), 0.0) /
                                        static_cast<double>(recent_.size()));
  recorder.set("cover_time_p50", quantile(0.5));
  recorder.set("cover_time_p90", quantile(0.9));
  recorder.set("cover_time_max", quantile(1));
}

std::span<const std::shared_ptr<const Objective>> Cover::Referee::objectives_of(
    std::size_t round) const {
  const std::size_t per_round = log_.size() / tally_.rounds;
  return std::span(log_).subspan(round * per_round, per_round);
}

std::vector<double> Cover::Referee::regrets(bool by_phase) const {
  std::vector<Truth> logs(by_phase ? phases_ : 0);
  for (std::size_t round = 0; by_phase && round < tally_.rounds; ++round)
    std::ranges::copy(objectives_of(round), std::back_inserter(logs[logged_phases_[round]]));
  std::vector<Action> orders;
  for (const Truth& log : by_phase ? std::span<const Truth>(logs) : std::span(&log_, 1))
    orders.push_back(reference_(setup_, log));
  // No objective belongs to two phases.
  std::unordered_map<const Objective*, double> losses;
  std::vector<double> regrets;
  Tally reference;
  for (const Tally& learner : checkpoints_) {
    for (; reference.rounds < learner.rounds; ++reference.rounds) {
      const Action& order = orders[by_phase ? logged_phases_[reference.rounds] : 0];
      const auto objectives = objectives_of(reference.rounds);
      double total = 0;
      for (const auto& objective : objectives) {
        const auto [loss, fresh] = losses.try_emplace(objective.get());
        if (fresh) loss->second = setup_.loss(cover_time(*objective, order, setup_.costs));
        total += loss->second;
      }
      reference.loss += total / static_cast<double>(objectives.size());
    }
    regrets.push_back(learner.loss - reference.loss);
  }
  return regrets;
}

void Cover::Referee::conclude(Recorder& recorder) const {
  if (!reference_) return;
  const std::vector<double> fixed = regrets(false);
  const std::vector<double> dynamic = phases_ > 1 ? regrets(true) : fixed;
  for (std::size_t checkpoint = 0; checkpoint < fixed.size(); ++checkpoint) {
    recorder.set_at(checkpoint, "regret", dynamic[checkpoint]);
    recorder.set_at(checkpoint, "static_regret", fixed[checkpoint]);
  }
}

FamilyDescriptor Cover::descriptor() {
  using enum Better;
  const auto typical = [](std::string series, std::string help) {
    return Series{std::move(series), std::move(help), true,         "least_loss",
                  "most_loss",       lower,           Accrual::mean};
  };
  return {.metrics = {typical("cover_time", "mean cover time of the rounds so far"),
                      typical("recent_cover_time",
                              fmt::format("that of the last {} rounds", recent_rounds)),
                      typical("cover_time_p50", "the median cover time so far"),
                      typical("cover_time_p90", "its 90th percentile"),
                      typical("cover_time_max", "its maximum"),
                      {"loss", "the sum of the cover times: the min-sum loss", true, "0",
                       "most_loss * step", lower, Accrual::total},
                      {"regret",
                       "loss beyond that of the hindsight reference, solved anew for each change",
                       true, "-most_loss * step", "most_loss * step", lower, Accrual::total},
                      {"static_regret", "loss beyond that of one such ordering for all the rounds",
                       false, "-most_loss * step", "most_loss * step", lower, Accrual::total},
                      {"uncovered", "objectives that all the items together did not cover", true,
                       "", "", lower, Accrual::total}},
          .presentation =
              [](const Outline& /*outline*/) { return Presentation{{"cover_time", "regret"}}; },
          .control = "random",
          .reference = "offline-adaptive-residual",
          .against_reference = {"regret", "static_regret"},
          .reference_level = "cover_time",
          .reference_regret = "regret",
          .usual_with_change = {"static_regret"},
          .starter = builtin_starter(name)};
}

}  // namespace askbench
