#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "learners/builtin.hpp"
#include "learners/search/models/radius.hpp"

namespace askbench {
namespace {

/// OFUL on the latest answers alone.
class SlidingWindow final : public Search::Learner {
 public:
  explicit SlidingWindow(const Briefing<Search>& briefing)
      : first_(briefing.setup.features),
        changing_(briefing.setup.changing()),
        ties_(briefing.ties),
        window_(briefing.parameters["window"].count()),
        ridge_(briefing.parameters["ridge"].real()),
        radius_(chosen_radius(briefing)) {
    for (const auto& [item, reward] : briefing.setup.start) observe(0, item, {reward});
  }

  Move act(const Search::Context& context) override {
    changing_ = changing_ || context.arms != first_;
    if (!catch_up()) rebuild();
    regression_->offer(context.arms);
    return regression_->best({.linear = radius_(*regression_)}, context.closed);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    recent_.push_back({feedback.arms, item, feedback.reward});
    ++unheard_;
    if (recent_.size() <= window_) return;
    if (std::exchange(dropped_, recent_.front().item)) regression_ = nullptr;
    recent_.pop_front();
  }

 private:
  struct Played {
    Search::Arms arms;
    Item item;
    double reward;
  };

  /// Brings the regression up to date, if that is quicker than making a new one.
  bool catch_up() {
    if (!regression_ || unheard_ > recent_.size()) return false;
    const auto unheard = recent_.end() - static_cast<std::ptrdiff_t>(unheard_);
    if (dropped_) {
      std::vector<Observation> kept;
      std::transform(recent_.begin(), unheard, std::back_inserter(kept),
                     [](const Played& each) { return Observation{each.item, each.reward}; });
      if (!regression_->forget(*dropped_, kept)) return false;
    }
    learn(std::ranges::subrange(unheard, recent_.end()));
    return true;
  }

  void rebuild() {
    regression_ = std::make_unique<Regression>(first_, changing_, ridge_, ties_);
    std::vector<Played> plays(recent_.begin(), recent_.end());
    // Plays of one item cost least when they come together.
    if (!changing_) std::ranges::stable_sort(plays, {}, &Played::item);
    learn(plays);
  }

  void learn(const auto& plays) {
    for (const Played& each : plays) regression_->add(each.arms, each.item, each.reward);
    unheard_ = 0;
    dropped_.reset();
  }

  Search::Arms first_;
  bool changing_;  ///< Whether the arms are declared to change, or have been seen to.
  TieOrder ties_;
  std::size_t window_;
  double ridge_;
  Radius radius_;
  std::deque<Played> recent_;
  std::unique_ptr<Regression> regression_;  ///< Null until it is next needed.
  std::size_t unheard_ = 0;      ///< How many of the latest answers the regression lacks.
  std::optional<Item> dropped_;  ///< The item of an answer that it has yet to forget.
};

}  // namespace

void add_sliding_window(Registry& registry) {
  registry.add_learner<Search, SlidingWindow>(
      {.name = "sliding-window-oful",
       .summary = "Plays oful on its latest answers alone, and so follows a world that changes.",
       .source = "after Cheung, Simchi-Levi and Zhu, AISTATS 2019",
       .parameters =
           radius_parameters({{"window", types::whole(1), 100, "the answers that it recalls"}})});
}

}  // namespace askbench
