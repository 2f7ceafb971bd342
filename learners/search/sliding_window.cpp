#include <deque>

#include "learners/builtin.hpp"
#include "learners/search/radius.hpp"

namespace askbench {
namespace {

/// OFUL on the latest answers alone. Taking an answer out of a Cholesky factor loses digits, so the
/// regression is rebuilt from the window instead.
class SlidingWindow final : public Search::Learner {
 public:
  explicit SlidingWindow(const Briefing<Search>& briefing)
      : changing_(briefing.setup.changing()),
        window_(briefing.parameters["window"].count()),
        ridge_(briefing.parameters["ridge"].real()),
        radius_(chosen_radius(briefing)) {
    for (const auto& [item, reward] : briefing.setup.start) observe(0, item, {reward});
  }

  Move act(const Search::Context& context) override {
    if (!regression_) regression_ = std::make_unique<Regression>(context.arms, changing_, ridge_);
    for (std::size_t i = regression_->observations(); i < recent_.size(); ++i)
      regression_->add(recent_[i].arms, recent_[i].item, recent_[i].reward);
    regression_->offer(context.arms);
    return regression_->best({.linear = radius_(*regression_)}, context.closed);
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    recent_.push_back({feedback.arms, item, feedback.reward});
    if (recent_.size() <= window_) return;
    recent_.pop_front();
    regression_ = nullptr;
  }

 private:
  struct Played {
    Search::Arms arms;
    Item item;
    double reward;
  };

  bool changing_;
  std::size_t window_;
  double ridge_;
  Radius radius_;
  std::deque<Played> recent_;
  std::unique_ptr<Regression> regression_;  ///< Null until it is next needed.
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
