#include "oracles/cover/rounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "oracles/cover/rotated.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/tie_order.hpp"
#include "sim/protocols/cover/greedy_order.hpp"

namespace askbench {
namespace {

std::vector<std::string> draw_names() {
  return {"uniform", "each-once", "rotating", "switching", "adaptive"};
}

std::vector<double> shortfalls_along(const Objective& objective, std::span<const Item> order) {
  std::vector<double> shortfalls;
  const auto coverage = objective.start();
  for (auto item = order.begin(); item != order.end() && coverage->deficit() > 0; ++item) {
    coverage->add(*item);
    shortfalls.push_back(coverage->deficit() / objective.need());
  }
  return shortfalls;
}

/// "each-once" still sets the default horizon.
bool has_nothing_to_choose(const Parameters& table, const Outline& outline) {
  return outline.constants.at("objectives") == 1 && table["draw"].text() != "each-once";
}

bool has_no_period(const Parameters& table, const Outline& /*outline*/) {
  return table["draw"].text() != "switching" && table["draw"].text() != "adaptive";
}

bool turns_full_circle(const Parameters& table, const Outline& outline) {
  return table["rotate"].count() % outline.items == 0;
}

bool exceeds_every_loss(const Parameters& table, const Outline& outline) {
  return table["truncate"].real() > outline.constants.at("most_loss");
}

}  // namespace

std::vector<Parameter> Rounds::parameters(std::vector<Parameter> own) {
  using namespace types;
  own.insert(
      own.end(),
      {Parameter{"draw", one_of(draw_names()), "uniform",
                 "how objectives come: at random, or from an adversary", Timing::changeable}
           .idle_if(has_nothing_to_choose, "there is only one objective"),
       Parameter{"period", whole(1), unset(),
                 "rounds between switches (100), or that the adaptive adversary recalls (1)",
                 Timing::changeable}
           .idle_if(has_nothing_to_choose, "there is only one objective")
           .idle_if(has_no_period, "only the switching and adaptive adversaries have one"),
       Parameter{"rotate", whole(0), 0,
                 "each item does the work of the one so many places before it", Timing::changeable}
           .idle_if(turns_full_circle, "it is a multiple of the number of items"),
       {"per_round", whole(1, 10'000), 1,
        "objectives in a round; its loss is their mean cover time"},
       {"information", one_of({"full", "partial"}), "full",
        "partial shows only F along the prefix played"},
       Parameter{"truncate", real_above(0), unset(), "no cover time counts for more than this"}
           .idle_if(exceeds_every_loss, "all the items together cost less"),
       {"costs", list_of(real_above(0)), unset(), "each item's; a cover time is the prefix's cost"},
       {"advisers", list_of(chance()), Value::List{},
        "each adviser's chance of giving the round's greedy ordering, and not a random one"}});
  return own;
}

void Rounds::define(const Parameters& parameters, std::vector<double> costs,
                    std::vector<double> weights) {
  if (const Value& given = parameters["costs"]; given.given()) {
    if (given.list().size() != costs.size())
      given.expected(fmt::format("{} costs, one for each item", costs.size()));
    costs = given.reals();
  }
  skills_ = parameters["advisers"].reals();
  setup_ = {.costs = std::move(costs),
            .truncation = parameters["truncate"].given() ? parameters["truncate"].real() : HUGE_VAL,
            .partial = parameters["information"].text() == "partial",
            .advisers = skills_.size()};
  const auto names = draw_names();
  draw_ = static_cast<Draw>(std::ranges::find(names, parameters["draw"].text()) - names.begin());
  period_ = draw_ == Draw::switching ? 100 : 1;
  if (parameters["period"].given()) period_ = parameters["period"].count();
  if (draw_ == Draw::each_once && std::ranges::min(weights) != std::ranges::max(weights)) {
    parameters["draw"].refuse(
        R"("each-once" would ignore how often each objective should come; "rotating" keeps that)");
  }
  rotation_ = parameters["rotate"].count() % setup_.items();
  per_round_ = parameters["per_round"].count();
  weights_ = std::move(weights);
}

Outline Rounds::outline() const {
  Outline outline{.items = setup_.items()};
  outline.constants = {
      {"most_loss", setup_.loss({std::accumulate(setup_.costs.begin(), setup_.costs.end(), 0.0)})},
      {"objectives", static_cast<double>(weights_.size())},
      {"least_loss", setup_.loss({std::ranges::min(setup_.costs)})}};
  if (std::ranges::all_of(setup_.costs, [](double cost) { return cost == 1; }))
    outline.constants["unit_costs"] = 1;
  if (draw_ == Draw::each_once) outline.horizon = (weights_.size() + per_round_ - 1) / per_round_;
  if (draw_ != Draw::adaptive) outline.traits.push_back(Trait::oblivious);
  if (!setup_.partial) outline.traits.push_back(Trait::full_information);
  return outline;
}

void Rounds::draw(const Streams& streams) {
  draw_pool(streams);
  setup_.ties = streams.ties();
  lineup_ = first_items(weights_.size());
  const bool adversary = draw_ != Draw::uniform && draw_ != Draw::each_once;
  if (adversary && numbered_by_rows()) lineup_ = in_tie_order(std::move(lineup_), setup_.ties);
  cumulative_ = {0};
  for (const Item index : lineup_) cumulative_.push_back(cumulative_.back() + weights_[index]);
  random_ = streams("rounds");
  advice_random_ = streams("advice");
  pool_.assign(weights_.size(), nullptr);
  prepare_round();
  // Objectives are not shared between learners, who each get a copy of this.
  pool_.assign(weights_.size(), nullptr);
}

Cover::Feedback Rounds::answer(const Cover::Action& order) {
  truth_.clear();
  for (const std::size_t index : next_) truth_.push_back(objective(index));
  Cover::Feedback feedback{.objectives = setup_.partial ? Cover::Truth{} : truth_,
                           .advice = advice_};
  if (setup_.partial) {
    for (const auto& each : truth_) feedback.shortfalls.push_back(shortfalls_along(*each, order));
  }
  if (draw_ == Draw::adaptive) {
    auto& losses = past_losses_.emplace_back(pool_.size());
    for (std::size_t i = 0; i < losses.size(); ++i)
      losses[i] = setup_.loss(cover_time(*objective(i), order, setup_.costs));
    if (past_losses_.size() > period_) past_losses_.pop_front();
  }
  ++round_;
  prepare_round();
  return feedback;
}

const std::shared_ptr<const Objective>& Rounds::objective(std::size_t index) {
  if (!pool_[index]) {
    pool_[index] = make_objective(index);
    if (rotation_ > 0) pool_[index] = rotated(pool_[index], setup_.items(), rotation_);
  }
  return pool_[index];
}

void Rounds::prepare_round() {
  next_.resize(per_round_);
  for (std::size_t& index : next_) index = next_index();
  if (!skills_.empty()) advise();
}

std::size_t Rounds::next_index() {
  const std::size_t count = weights_.size();
  if (draw_ == Draw::each_once) {
    if (drawn_ % count == 0) {
      deck_ = first_items(count);
      random_.shuffle(std::span(deck_));
    }
    return deck_[drawn_++ % count];
  }
  if (draw_ == Draw::rotating) return overdue_index();
  if (draw_ == Draw::switching && count > 1) {
    return round_ / period_ % 2 == 0 ? weighted_index(0, count / 2)
                                     : weighted_index(count / 2, count);
  }
  return past_losses_.empty() ? weighted_index(0, count) : worst_index();
}

std::size_t Rounds::overdue_index() {
  credits_.resize(weights_.size());
  add_scaled(1, weights_, credits_);
  const Item due = std::ranges::max(lineup_, {}, [&](Item index) { return credits_[index]; });
  credits_[due] -= cumulative_.back();
  return due;
}

/// Draws by weight from the line-up's places `begin` to before `end`.
std::size_t Rounds::weighted_index(std::size_t begin, std::size_t end) {
  const double point =
      cumulative_[begin] + random_.uniform() * (cumulative_[end] - cumulative_[begin]);
  const auto inner = std::span(cumulative_).subspan(begin + 1, end - begin - 1);
  return lineup_[begin +
                 static_cast<std::size_t>(std::ranges::upper_bound(inner, point) - inner.begin())];
}

std::size_t Rounds::worst_index() {
  std::vector<double> totals(pool_.size());
  for (const std::vector<double>& losses : past_losses_) add_scaled(1, losses, totals);
  return std::ranges::max(lineup_, {}, [&](Item index) { return totals[index]; });
}

void Rounds::advise() {
  Cover::Truth coming;
  for (const std::size_t index : next_) coming.push_back(objective(index));
  const Cover::Action greedy =
      greedy_order(GainRule::relative, setup_, distinct_objectives(coming));
  auto advice = std::make_shared<std::vector<Cover::Action>>(skills_.size(), greedy);
  for (std::size_t i = 0; i < skills_.size(); ++i) {
    if (advice_random_.uniform() >= skills_[i]) advice_random_.shuffle(std::span((*advice)[i]));
  }
  advice_ = std::move(advice);
}

}  // namespace askbench
