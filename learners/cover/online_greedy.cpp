#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "learners/builtin.hpp"
#include "learners/cover/experts.hpp"
#include "learners/cover/partial_ordering.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

/// Each position of the ordering has its own experts, over the items or the advisers. An item earns
/// its gain for its cost at the prefix that was really played, on average over the round's
/// objectives. Past the cover time and the truncation every gain is 0, which teaches nothing.
class OnlineGreedy final : public Cover::Learner {
 public:
  OnlineGreedy(const Briefing<Cover>& briefing, GainRule rule)
      : setup_(briefing.setup),
        rule_(rule),
        random_(briefing.random),
        experts_(setup_.advisers > 0 ? setup_.advisers : setup_.items()),
        gamma_(exploration(briefing)),
        novice_(novice(briefing)),
        worth_(setup_.costs) {
    for (double& worth : worth_) worth = least_cost_ / worth;
    // Without advice, a position that no round has reached is uniform, and needs no experts yet.
    if (setup_.partial || setup_.advisers > 0) positions_.assign(setup_.items(), novice_);
  }

  Move act(const Cover::Context& context) override {
    PartialOrdering ordering(setup_.items(), context.advice);
    std::vector<double> chances;
    for (const Experts& experts : positions_) {
      const bool explores = gamma_ > 0 && random_.uniform() < gamma_;
      const Item pick =
          explores ? ordering.random_unplaced(random_) : ordering.suggestion(experts.draw(random_));
      if (setup_.partial)
        chances.push_back(ordering.placed(pick) ? 0 : chance_of(pick, experts, ordering));
      ordering.place(ordering.placed(pick) ? ordering.random_unplaced(random_) : pick);
    }
    if (setup_.partial) chances_[asked_++] = std::move(chances);
    return std::move(ordering).finish(random_);
  }

  void observe(Ticket ticket, const Cover::Action& order,
               const Cover::Feedback& feedback) override {
    PartialOrdering ordering(setup_.items(), feedback.advice);
    std::vector<std::unique_ptr<Coverage>> coverages;
    for (const auto& objective : feedback.objectives) coverages.push_back(objective->start());
    const auto chances = chances_.extract(ticket);
    double spent = 0;
    for (const Item item : order) {
      if (spent >= setup_.truncation) break;
      if (!(setup_.partial ? learn_from_play(ordering, item, chances.mapped(), feedback)
                           : learn_from_all(ordering, coverages, feedback)))
        break;
      for (const auto& coverage : coverages) coverage->add(item);
      ordering.place(item);
      spent += setup_.costs[item];
    }
  }

  void miss(Ticket ticket, const Cover::Action& /*order*/) override { chances_.erase(ticket); }

  void report(Recorder& recorder) const override { recorder.set("evaluations", evaluations_); }

 private:
  /// Trains a position on every item's gain. Returns whether any objective is still uncovered
  /// there.
  bool learn_from_all(PartialOrdering& ordering,
                      std::span<const std::unique_ptr<Coverage>> coverages,
                      const Cover::Feedback& feedback) {
    if (std::ranges::all_of(coverages, [](const auto& each) { return each->deficit() == 0; }))
      return false;
    const double share = 1 / static_cast<double>(coverages.size());
    if (share < 1) std::ranges::fill(gains_, 0);
    for (std::size_t i = 0; i < coverages.size(); ++i) {
      if (coverages[i]->deficit() == 0) continue;
      rule_gains(rule_, *feedback.objectives[i], *coverages[i], share < 1 ? scratch_ : gains_);
      if (share < 1) add_scaled(share, scratch_, gains_);
      evaluations_ += static_cast<double>(ordering.unplaced());
    }
    if (!equal_costs_) std::ranges::transform(gains_, worth_, gains_.begin(), std::multiplies{});
    for (std::uint32_t expert = 0; expert < advised_gains_.size(); ++expert)
      advised_gains_[expert] = gains_[ordering.suggestion(expert)];
    if (ordering.position() == positions_.size()) positions_.push_back(novice_);
    positions_[ordering.position()].update(setup_.advisers > 0 ? advised_gains_ : gains_);
    return true;
  }

  /// Trains a position by Exp3, or with advisers Exp4: on the played item's gain, over its chance
  /// of being picked. Returns whether any objective is still uncovered there.
  bool learn_from_play(PartialOrdering& ordering, Item item, std::span<const double> chances,
                       const Cover::Feedback& feedback) {
    const std::size_t position = ordering.position();
    double gain = 0;
    bool open = false;
    for (const std::vector<double>& shortfalls : feedback.shortfalls) {
      if (position >= shortfalls.size()) continue;
      const double before = position == 0 ? 1 : shortfalls[position - 1];
      gain += (before - shortfalls[position]) / (rule_ == GainRule::relative ? before : 1);
      evaluations_ += 1;
      open = true;
    }
    // An item that stood in for a repeated pick has no chance on record, and earns nothing.
    if (gain > 0 && chances[position] > 0) {
      gain *= worth_[item] / static_cast<double>(feedback.shortfalls.size());
      positions_[position].credit(ordering.backers(item), gain / chances[position]);
    }
    return open;
  }

  double chance_of(Item item, const Experts& experts, PartialOrdering& ordering) const {
    double backing = 0;
    for (const std::uint32_t expert : ordering.backers(item))
      backing += experts.probability(expert);
    return (1 - gamma_) * backing + gamma_ / static_cast<double>(ordering.unplaced());
  }

  double log_experts_per_round(const Briefing<Cover>& briefing) const {
    return std::log(static_cast<double>(experts_)) /
           std::max(1.0, static_cast<double>(briefing.horizon));
  }

  double exploration(const Briefing<Cover>& briefing) const {
    if (!setup_.partial) return 0;
    if (briefing.parameters["gamma"].given()) return briefing.parameters["gamma"].real();
    return std::min(1.0, std::sqrt(static_cast<double>(setup_.items()) *
                                   log_experts_per_round(briefing) / (std::numbers::e - 1)));
  }

  Experts novice(const Briefing<Cover>& briefing) const {
    const Value& given = briefing.parameters["share"];
    const double share = given.given() ? given.real() : 0;
    if (setup_.partial)
      return {experts_, Experts::Rule::hedge, gamma_ / static_cast<double>(setup_.items()), share};
    if (share > 0) {
      // The rate that is best if a share of the rounds bring a new best expert.
      const double switching = share * std::log(static_cast<double>(experts_) / share) -
                               (1 - share) * std::log1p(-share);
      return {experts_, Experts::Rule::hedge,
              std::sqrt(8 * (log_experts_per_round(briefing) + switching)), share};
    }
    return {experts_, Experts::rule_named(briefing.parameters["experts"]),
            std::sqrt(8 * log_experts_per_round(briefing))};
  }

  const Cover::Setup& setup_;
  GainRule rule_;
  Random random_;
  std::size_t experts_;
  double gamma_;
  Experts novice_;  ///< What each position starts as.
  double least_cost_ = std::ranges::min(setup_.costs);
  bool equal_costs_ = std::ranges::max(setup_.costs) == least_cost_;
  std::vector<double> worth_;  ///< The least cost over each item's, which keeps gains within 1.
  std::vector<Experts> positions_;
  std::vector<double> gains_ = std::vector<double>(setup_.items());
  std::vector<double> scratch_ = gains_;
  std::vector<double> advised_gains_ = std::vector<double>(setup_.advisers);
  Ticket asked_ = 0;
  /// For each pending ordering, the chance that each of its picks had.
  std::unordered_map<Ticket, std::vector<double>> chances_;
  double evaluations_ = 0;
};

void check_item_count(const Parameters& parameters, const Outline& outline) {
  const bool full = outline.offers(Trait::full_information);
  constexpr std::size_t most_items = 5000;
  if (!full && outline.items > most_items)
    parameters["type"].refuse("under partial information it takes at most " +
                              std::to_string(most_items) + " items");
}

}  // namespace

void add_online_greedy(Registry& registry) {
  const auto information_is = [](bool full) {
    return [full](const Parameters& /*table*/, const Outline& outline) {
      return outline.offers(Trait::full_information) == full;
    };
  };
  const auto has_share = [](const Parameters& table, const Outline& /*outline*/) {
    return table["share"].given();
  };
  const auto add = [&](const char* name, const char* summary, const char* source, GainRule rule) {
    registry.add_learner<Cover, OnlineGreedy>(
        {.name = name,
         .summary = summary,
         .source = source,
         .parameters =
             {Experts::parameter()
                  .idle_if(has_share, "only hedge shares its weights, so `share` chooses that")
                  .idle_if(information_is(false),
                           "under partial information each position is Exp3 or Exp4"),
              Parameter{"gamma", types::share(), types::unset(),
                        "the share of uniform picks under partial information; by default sqrt(n "
                        "ln experts / ((e - 1) horizon))"}
                  .idle_if(information_is(true), "under full information nothing needs exploring"),
              {"share", types::share(), types::unset(),
               "fixed share: hedge, with this much of the weight spread evenly after "
               "each round, so that it forgets"}},
         .series = {{"evaluations", "the values of F that it has used", true, "0", "",
                     Better::lower, Accrual::total}},
         .capabilities = {Capability::randomised},
         .check = check_item_count},
        rule);
  };
  add("adaptive-residual",
      "Learns each position from the items' gains relative to what is left to cover.",
      "Guillory and Bilmes, NIPS 2011", GainRule::relative);
  add("cumulative", "Learns each position from the items' plain gains in min(F, 1).",
      "Streeter and Golovin, NIPS 2008", GainRule::cumulative);
}

}  // namespace askbench
