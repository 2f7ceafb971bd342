// The theorems of Guillory and Bilmes (NIPS 2011) as checks, and the monitors that they read.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "learners/builtin.hpp"
#include "sim/math/kernels.hpp"
#include "sim/protocols/cover/greedy_order.hpp"
#include "sim/protocols/cover/optimal_order.hpp"

namespace askbench {
namespace {

/// Lowers `least` to the least gain above 0 at any uncovered set that extends this one by items
/// from `first` on. An item without gain never has any again. Returns whether `room` sets were
/// enough.
bool search_gains(const Coverage& coverage, Item first, std::size_t items, std::size_t& room,
                  double& least) {
  if (room-- == 0) return false;
  std::vector<double> gains(items);
  coverage.gains(gains);
  for (Item item = 0; item < items; ++item) {
    if (gains[item] <= 0) continue;
    least = std::min(least, gains[item]);
    if (item < first || gains[item] >= coverage.deficit()) continue;
    const auto larger = coverage.copy();
    larger->add(item);
    if (!search_gains(*larger, item + 1, items, room, least)) return false;
  }
  return true;
}

/// No gain in F above 0 is less than this; NaN if that would take too long to find.
double least_gain(const Objective& objective, std::size_t items) {
  if (objective.need() == 0) return 1;
  double least = objective.whole_units() ? 1 : objective.need();
  std::size_t room = 1U << 14U;
  if (!objective.whole_units() && !search_gains(*objective.start(), 0, items, room, least))
    return std::nan("");
  return least / objective.need();
}

/// No ordering covers an objective sooner than its largest gains would if they did not overlap.
double soonest_cover(const Objective& objective, std::size_t items) {
  std::vector<double> gains(items);
  objective.start()->gains(gains);
  std::ranges::sort(gains, std::greater{});
  double left = objective.need() * (1 - 2 * Objective::tolerance);
  std::size_t count = 0;
  while (count < items && (count == 0 || left > 0)) left -= gains[count++];
  return static_cast<double>(count);
}

/// Finds alpha and the best fixed ordering's untruncated loss: exactly if that is quick, or else
/// between two bounds.
class Optimum final : public Monitor<Cover> {
 public:
  explicit Optimum(const Briefing<Cover>& briefing)
      : setup_{.costs = std::vector<double>(briefing.setup.items(), 1), .ties = briefing.ties} {}

  std::optional<double> at_query(const Cover::Learner& /*learner*/, const Cover::Action& /*order*/,
                                 const Cover::Truth& truth) override {
    std::ranges::copy(truth, std::back_inserter(log_));
    per_round_ = static_cast<double>(truth.size());
    return std::nullopt;
  }

  std::optional<double> at_end(const Cover::Learner& /*learner*/,
                               const Cover::Truth& /*truth*/) override {
    const std::vector<Recurring> objectives = distinct_objectives(log_);
    const std::size_t items = setup_.items();
    const bool exact = items <= 20 && objectives.size() << items <= std::size_t{1} << 24U;
    const Cover::Action order =
        exact ? optimal_order(setup_, log_)
              : greedy_order(GainRule::relative, setup_, distinct_objectives(log_));
    double epsilon = 1;
    low_ = high_ = 0;
    for (const auto& [objective, times] : objectives) {
      const double time = cover_time(*objective, order, setup_.costs).cost;
      high_ += times / per_round_ * time;
      low_ += times / per_round_ * (exact ? time : soonest_cover(*objective, items));
      if (!std::isnan(epsilon)) epsilon = std::min(least_gain(*objective, items), epsilon);
    }
    alpha_ = 4 * (2 - std::log(epsilon));
    return low_ / std::max(high_, 1.0);
  }

  void report(Recorder& recorder) const override {
    recorder.set("alpha", alpha_);
    recorder.set("optimum_low", low_);
    recorder.set("optimum_high", high_);
  }

 private:
  Cover::Setup setup_;
  Cover::Truth log_;
  double per_round_ = 1;
  double alpha_ = std::nan("");
  double low_ = std::nan("");
  double high_ = std::nan("");
};

/// Each position's realised regret in relative gain, worked out from the orderings alone.
class PositionRegret final : public Monitor<Cover> {
 public:
  explicit PositionRegret(const Briefing<Cover>& briefing) : gains_(briefing.setup.items()) {}

  std::optional<double> at_query(const Cover::Learner& /*learner*/, const Cover::Action& order,
                                 const Cover::Truth& truth) override {
    rounds_ += 1;
    const double share = 1 / static_cast<double>(truth.size());
    for (const auto& objective : truth) {
      const auto coverage = objective->start();
      for (std::size_t position = 0; position < order.size() && coverage->deficit() > 0;
           ++position) {
        if (position == positions_.size())
          positions_.push_back({std::vector<double>(order.size())});
        rule_gains(GainRule::relative, *objective, *coverage, gains_);
        add_scaled(share, gains_, positions_[position].offered);
        positions_[position].earned += share * gains_[order[position]];
        coverage->add(order[position]);
      }
    }
    return std::nullopt;
  }

  std::optional<double> at_end(const Cover::Learner& /*learner*/,
                               const Cover::Truth& /*truth*/) override {
    if (positions_.empty() || gains_.size() < 2) return std::nullopt;
    return std::ranges::max(positions_, {}, &Position::regret).regret() /
           std::sqrt(rounds_ * std::log(gains_.size()));
  }

  void report(Recorder& recorder) const override {
    double total = 0;
    for (const Position& position : positions_) total += position.regret();
    recorder.set("summed_position_regret", total);
  }

 private:
  struct Position {
    std::vector<double> offered;
    double earned = 0;

    double regret() const { return std::max(0.0, std::ranges::max(offered) - earned); }
  };

  std::vector<double> gains_;
  std::vector<Position> positions_;
  double rounds_ = 0;
};

/// The claim that loss <= alpha OPT + `more`, where OPT is the best fixed ordering's loss.
Claim near_optimum(const Facts& facts, Claim::Kind kind, const std::string& more,
                   std::string unmet) {
  if (unmet.empty())
    unmet = first_unmet(
        {{facts.knows("unit_costs"), "unit costs"}, {facts.complete, "an answer to every query"}});
  return {.kind = kind,
          .observed = "loss",
          .bound = "alpha * optimum_low + " + more,
          .lenient_bound = "alpha * optimum_high + " + more,
          .most = fmt::format("most_loss * {}", facts.most_queries),
          .unmet = std::move(unmet),
          .premises = {
              {"uncovered == 0", "it needs objectives that all the items together cover"},
              {"alpha > 0",
               "it needs the least gain, and an objective has too many sets to search for that"}}};
}

Claim offline(const Facts& facts) {
  return near_optimum(
      facts, Claim::Kind::always, "0",
      first_unmet({{facts.learner_is("offline-adaptive-residual"), "offline-adaptive-residual"}}));
}

Claim reduction(const Facts& facts) {
  return near_optimum(facts, Claim::Kind::always, "items * summed_position_regret", "");
}

Claim regret(const Facts& facts) {
  if (!facts.learner_is("adaptive-residual")) return {.unmet = "it needs adaptive-residual"};
  const Value& experts = facts.learner["experts"];
  const Value* advisers = facts.oracle.find("advisers");
  const std::string more =
      fmt::format("ceil(most_loss)^2 * sqrt({} * ln(items))", facts.most_queries);
  Claim claim = near_optimum(
      facts, Claim::Kind::mean, more,
      first_unmet({{facts.outline.offers(Trait::oblivious), "an oblivious adversary"},
                   {facts.outline.offers(Trait::full_information) &&
                        (advisers == nullptr || advisers->list().empty()),
                    "full information, and no advisers"},
                   {experts.given() && experts.text() == "hedge" && !facts.learner["share"].given(),
                    R"(experts = "hedge", whose regret is at most sqrt(T ln n))"},
                   {facts.prompt, "each answer before the next query"}}));
  claim.strictest_bound =
      fmt::format("8 * {} + {}", facts.most_queries, more);  // As alpha >= 8 and OPT >= T.
  return claim;
}

}  // namespace

void add_cover_theorems(Registry& registry) {
  const std::string source = "Guillory and Bilmes, NIPS 2011";
  registry.add_monitor<Cover, Optimum>(
      {.name = "cover-optimum",
       .summary = "At the end, a lower bound on the best fixed ordering's loss at unit costs, over "
                  "an upper one; 1 where it is found exactly.",
       .series = {
           {"alpha",
            "at the end, 4 (ln(1 / epsilon) + 2), where no gain above 0 is less than epsilon"},
           {"optimum_low", "at the end, a lower bound on the best fixed ordering's loss"},
           {"optimum_high", "at the end, an upper bound on that loss"}}});
  registry.add_monitor<Cover, PositionRegret>(
      {.name = "position-regret",
       .summary =
           "At the end, the largest regret of any position in relative gain, over sqrt(T ln n).",
       .series = {{"summed_position_regret",
                   "the sum of the positions' regrets, where they are above 0", true, "0", "",
                   Better::lower, Accrual::total}}});
  registry.add_theorem<Cover>(
      {.name = "cover-offline",
       .summary = "Always, offline adaptive residual's loss is at most alpha OPT.",
       .source = "Azar and Gamzu, SODA 2011; " + source,
       .monitors = {"cover-optimum"}},
      offline);
  registry.add_theorem<Cover>(
      {.name = "cover-reduction",
       .summary = "Always, loss is at most alpha OPT + n times the sum of the positions' regrets.",
       .source = source,
       .monitors = {"cover-optimum", "position-regret"}},
      reduction);
  registry.add_theorem<Cover>({.name = "cover-regret",
                               .summary = "The mean loss is at most alpha OPT + n^2 sqrt(T ln n); "
                                          "truncated at k, with k^2 for n^2.",
                               .source = source,
                               .monitors = {"cover-optimum"}},
                              regret);
}

}  // namespace askbench
