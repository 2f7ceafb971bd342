#include <cmath>

#include "learners/builtin.hpp"
#include "sim/protocols/search.hpp"

namespace askbench {
namespace {

/// Phase l measures every active arm to within 2^-l, and then drops those that trail the best by
/// twice that. The design is the greedy G-optimal one: play the arm that is least known. It does
/// not depend on the phase's rewards, so each arm's interval holds by Hoeffding's bound.
///
/// A phase ends once the answers that have arrived in it are enough, and until then the design goes
/// on. A late answer counts in the phase in which it arrives, as no elimination has depended on it.
class PhasedElimination final : public Search::Learner {
 public:
  explicit PhasedElimination(const Briefing<Search>& briefing)
      : setup_(briefing.setup),
        ties_(briefing.ties),
        ridge_(briefing.parameters["ridge"].real()),
        delta_(briefing.parameters["delta"].real()),
        dropped_(setup_.features->rows()) {
    start_phase();
  }

  Move act(const Search::Context& /*context*/) override {
    while (active_ > 1 && phase_ <= last_phase && measured()) {
      eliminate();
      start_phase();
    }
    const Item widest = design_->best({.linear = 1}, dropped_);
    design_->add(widest, 0);
    return widest;
  }

  void observe(Ticket /*ticket*/, const Item& item, const Search::Feedback& feedback) override {
    estimates_->add(item, feedback.reward);
  }

  void report(Recorder& recorder) const override {
    recorder.set("active_arms", static_cast<double>(active_));
  }

 private:
  /// Arms that are still together after so many phases are equal.
  static constexpr int last_phase = 60;

  double accuracy() const { return std::ldexp(1.0, -phase_); }

  double radius() const {
    const double events = 2.0 * static_cast<double>(dropped_.size()) * phase_ * (phase_ + 1);
    return setup_.rewards.noise_bound * std::sqrt(2 * std::log(events / delta_)) +
           std::sqrt(ridge_) * setup_.rewards.theta_bound;
  }

  /// Whether every active arm is known well enough. Widths only shrink, so none is checked twice.
  bool measured() {
    for (; unmeasured_ < dropped_.size(); ++unmeasured_) {
      if (dropped_[unmeasured_] != 0) continue;
      if (radius() * estimates_->predict(unmeasured_).width > accuracy()) return false;
    }
    return true;
  }

  void start_phase() {
    ++phase_;
    unmeasured_ = 0;
    design_ = linear_scores(*setup_.features, ridge_, ties_);
    estimates_ = linear_scores(*setup_.features, ridge_, ties_);
  }

  void eliminate() {
    const double best = estimates_->predict(estimates_->best({}, dropped_)).mean;
    for (Item item = 0; item < dropped_.size(); ++item) {
      if (dropped_[item] != 0 || estimates_->predict(item).mean >= best - 2 * accuracy()) continue;
      dropped_[item] = 1;
      --active_;
    }
  }

  const Search::Setup& setup_;
  TieOrder ties_;
  double ridge_;
  double delta_;
  std::vector<std::uint8_t> dropped_;
  std::size_t active_ = dropped_.size();
  int phase_ = 0;
  Item unmeasured_ = 0;  ///< The first arm that this phase may not yet have measured.
  std::unique_ptr<LinearScores> design_;  ///< Knows the queries issued, and no reward.
  std::unique_ptr<LinearScores> estimates_;
};

}  // namespace

void add_phased_elimination(Registry& registry) {
  registry.add_learner<Search, PhasedElimination>(
      {.name = "phased-elimination",
       .summary = "Halves its error in phases, by a greedy G-optimal design, and drops the arms "
                  "that are surely worse.",
       .parameters = {{"ridge", types::real_above(0), 0.01, "the regulariser, lambda"},
                      {"delta", types::share(), 0.05, "the chance of dropping the best arm"}},
       .series = {{"active_arms", "arms not yet dropped"}},
       .needs = {Trait::repeats, Trait::fixed_items}});
}

}  // namespace askbench
