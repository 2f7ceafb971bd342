#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "sim/math/kernels.hpp"
#include "sim/math/ridge/best_row.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/math/ridge/whitened_rows.hpp"

namespace askbench {
namespace {

/// Row x is held as w = S x with S'S = V^-1, so that its width is |w| (Potter's square-root
/// update).
///
/// A learner that has settled plays one item again and again. Such a run has a closed form in the
/// products of that item with the others, so the rows are touched only when the item changes.
class WhitenedScores final : public LinearScores {
 public:
  WhitenedScores(const Matrix& pool, double ridge, TieOrder ties)
      : pool_(pool),
        ties_(ties),
        rows_(pool.rows(), pool.columns()),
        ridge_(pool.columns(), ridge),
        unapplied_(pool.rows()) {
    std::vector<double> x(pool.columns());
    for (std::size_t item = 0; item < pool.rows(); ++item) {
      pool.read(item, x);
      divide(x, std::sqrt(ridge));
      rows_.set(item, x);
    }
  }

  void add(std::uint32_t item, double reward) override {
    if (unapplied_[item].count == 0) unapplied_items_.push_back(item);
    unapplied_[item].count += 1;
    unapplied_[item].reward += reward;
    if (item == run_.item) {
      run_.count += 1;
      run_.surprise += reward - rows_.mean(item);
      return;
    }
    if (run_.count > 0) apply();
    // The first play is applied at once, which gives the products that a run needs.
    run_ = {.item = item, .count = 1, .surprise = reward - rows_.mean(item)};
    apply();
    run_ = {.item = item};
    lead_ = {};
  }

  std::uint32_t best(Bonus bonus, std::span<const std::uint8_t> closed) override {
    const Pending pending = this->pending();
    if (lead_.ranking.leader == run_.item && closed[run_.item] == 0) {
      // No rival's width has grown, and its mean has moved by its product times the step.
      const Bonus gained{std::max(0.0, bonus.linear - lead_.bonus.linear),
                         std::max(0.0, bonus.quadratic - lead_.bonus.quadratic)};
      const double rival = lead_.ranking.runner_up +
                           std::abs(pending.step - lead_.step) * lead_.ranking.largest_product +
                           gained(lead_.ranking.largest_width);
      const auto [mean, width] = rows_.predict(run_.item, pending);
      const double margin = 1e-9 * (std::abs(rival) + std::abs(mean) + bonus(width));
      if (lowest_tie(mean + bonus(width), mean_scale_) > rival + margin) return run_.item;
    }
    lead_ = {rows_.rank(pending, bonus, closed), pending.step, bonus};
    if (!std::isfinite(lead_.ranking.top)) overflowed();
    if (lead_.ranking.runner_up < lowest_tie(lead_.ranking.top, mean_scale_))
      return lead_.ranking.leader;
    return rows_.first_reaching(lowest_tie(lead_.ranking.top, mean_scale_), ties_);
  }

  Prediction predict(std::uint32_t item) const override { return rows_.predict(item, pending()); }

  double log_det() const override {
    return log_det_ + std::log1p(growth_) + (run_.count > 0 ? std::log1p(run_width()) : 0);
  }

  Ridge& ridge() override {
    for (const std::uint32_t item : std::exchange(unapplied_items_, {})) {
      const auto [count, reward] = std::exchange(unapplied_[item], {});
      std::vector<double> x = pool_.row(item);
      divide(x, 1 / std::sqrt(count));
      ridge_.add(x, reward / std::sqrt(count));
    }
    return ridge_;
  }

 private:
  struct Plays {
    double count = 0;
    double reward = 0;
  };

  /// Plays of one item that the rows do not reflect yet.
  struct Run {
    std::uint32_t item = std::numeric_limits<std::uint32_t>::max() - 1;
    double count = 0;
    double surprise = 0;  ///< The sum of reward - mean.
  };

  /// The last full ranking, and the terms on which it was made.
  struct Lead {
    Ranking ranking{};
    double step = 0;
    Bonus bonus{};
  };

  double run_width() const { return run_.count * rows_.squared_width(run_.item); }

  Pending pending() const {
    if (run_.count == 0) return {};
    const double damping = 1 / (1 + run_width());
    return {.step = run_.surprise * damping, .shrink = run_.count * damping};
  }

  void apply() {
    const double width = run_width();
    rows_.update(run_.item, run_.count, run_.surprise);
    // A long row shrinks by cancellation, so its products must be taken again from what is left.
    if (run_.count == 1 && width > 100) rows_.update(run_.item, 0, 0);
    mean_scale_ = std::max(mean_scale_, std::abs(rows_.mean(run_.item)));
    growth_ += width + growth_ * width;
    if (growth_ > 1e8) log_det_ += std::log1p(std::exchange(growth_, 0));
  }

  const Matrix& pool_;
  TieOrder ties_;
  WhitenedRows rows_;
  /// Few learners want the vectors, so plays are added to this only when it is asked for.
  Ridge ridge_;
  std::vector<Plays> unapplied_;
  std::vector<std::uint32_t> unapplied_items_;
  Run run_;
  Lead lead_;
  double mean_scale_ = 0;  ///< As `Ridge::mean_scale`.
  double log_det_ = 0;
  double growth_ = 0;  ///< det V has grown by 1 + this since `log_det_`, which saves logarithms.
};

}  // namespace

std::unique_ptr<LinearScores> whitened_scores(const Matrix& pool, double ridge, TieOrder ties) {
  return std::make_unique<WhitenedScores>(pool, ridge, ties);
}

}  // namespace askbench
