#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/ridge/best_row.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/math/ridge/mean_bounds.hpp"
#include "sim/math/ridge/width_bounds.hpp"

namespace askbench {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t most_favourites = 32;

/// Branch and bound. The favourites, last round's runners-up, are scored first, which sets a bar.
/// The rows whose stale bounds still reach it are then refined, the most promising first, from a
/// 16-bit mean to an exact score, until the best exact score is above every remaining bound.
class ScreenedScores final : public LinearScores {
 public:
  ScreenedScores(const Matrix& pool, double ridge, TieOrder ties)
      : pool_(pool),
        ties_(ties),
        ridge_(pool.columns(), ridge),
        means_(pool),
        widths_(means_.rows(), pool.columns(), ridge),
        row_(pool.columns()),
        scored_in_(pool.rows()) {}

  void add(std::uint32_t item, double reward) override {
    pool_.read(item, row_);
    ridge_.add(row_, reward);
    widths_.shrink(ridge_.shrinkage());
    if (!std::isfinite(length(ridge_.estimate()) + length(ridge_.shrinkage()))) overflowed();
  }

  /// Taking an observation out of a Cholesky factor loses digits, so only the bounds are kept.
  bool forget(std::uint32_t item, std::span<const Observation> kept) override {
    ridge_.clear();
    for (const Observation& each : kept) {
      pool_.read(each.item, row_);
      ridge_.add(row_, each.reward);
    }
    // V^-1 has grown by what observing the item again would take off it.
    pool_.read(item, row_);
    std::vector<double> growth = ridge_.solve(row_);
    divide(growth, std::sqrt(1 + ridge_.squared_width(row_)));
    if (!std::isfinite(length(ridge_.estimate()) + length(growth))) overflowed();
    widths_.grow(growth);
    return true;
  }

  std::uint32_t best(Bonus bonus, std::span<const std::uint8_t> closed) override {
    means_.move_to(ridge_.estimate());
    std::erase_if(favourites_, [&](std::uint32_t item) { return closed[item] != 0; });
    means_.tighten(favourites_);
    BestRow leader(ties_, ridge_.mean_scale());
    ++round_;
    challenge(favourites_, bonus, leader);
    const auto bar = [&] { return -float_above(-leader.bar()); };
    // So many contenders are a sign that the estimate has left the favourites behind.
    if (means_.list(widths_.widths(), bonus, bar(), closed) > 32 * most_favourites) {
      favourites_ = means_.most_promising(most_favourites);
      means_.tighten(favourites_);
      challenge(favourites_, bonus, leader);
    }
    const auto contenders = means_.read_listed(bar());
    if (bonus.any()) widths_.advance(contenders);
    challenge(contenders, bonus, leader);
    choose_favourites(contenders, bonus);
    return leader.winner();
  }

  Prediction predict(std::uint32_t item) const override { return ridge_.predict(pool_.row(item)); }
  double log_det() const override { return ridge_.log_det(); }
  Ridge& ridge() override { return ridge_; }

 private:
  struct Candidate {
    double bound;
    double mean;  ///< An upper bound, until it is `exact`.
    std::uint32_t item;
    bool exact = false;
  };

  Candidate candidate(std::uint32_t item, double mean, Bonus bonus) const {
    const double bound = bonus.any() ? mean + bonus(widths_.widths()[item]) : mean;
    // Floats overflow long before scores do. Such a bound says nothing.
    return {std::isnan(bound) ? infinity : bound, mean, item};
  }

  /// Fills the heap with those of the items that could still win, and are not yet scored.
  void list(std::span<const std::uint32_t> items, Bonus bonus, const BestRow& leader) {
    heap_.clear();
    for (const std::uint32_t item : items) {
      const Candidate next = candidate(item, means_.tight(item), bonus);
      if (next.bound >= leader.bar() && scored_in_[item] != round_) heap_.push_back(next);
    }
  }

  /// Replaces the leader by the best of these items, if that is better. Widths are brought up to
  /// date in ever larger batches, the most promising first, as each batch may raise the bar.
  void challenge(std::span<const std::uint32_t> items, Bonus bonus, BestRow& leader) {
    list(items, bonus, leader);
    waiting_ = heap_;
    for (std::size_t size = 32; !waiting_.empty(); size *= 8) {
      const auto best =
          waiting_.end() - static_cast<std::ptrdiff_t>(std::min(size, waiting_.size()));
      std::ranges::nth_element(waiting_, best, {}, &Candidate::bound);
      batch_.clear();
      std::ranges::transform(best, waiting_.end(), std::back_inserter(batch_), &Candidate::item);
      waiting_.erase(best, waiting_.end());
      if (bonus.any()) widths_.catch_up(batch_);
      list(batch_, bonus, leader);
      settle(bonus, leader);
      std::erase_if(waiting_, [&](const Candidate& each) { return each.bound < leader.bar(); });
    }
  }

  void settle(Bonus bonus, BestRow& leader) {
    std::ranges::make_heap(heap_, {}, &Candidate::bound);
    while (!heap_.empty() && heap_.front().bound >= leader.bar()) {
      std::ranges::pop_heap(heap_, {}, &Candidate::bound);
      if (refine(heap_.back(), bonus, leader)) {
        heap_.pop_back();
      } else {
        std::ranges::push_heap(heap_, {}, &Candidate::bound);
      }
    }
  }

  /// Takes the cheapest step that tightens a bound. Returns whether the score is now known.
  bool refine(Candidate& next, Bonus bonus, BestRow& leader) {
    const std::uint32_t item = next.item;
    pool_.read(item, row_);
    if (!next.exact) {
      next = candidate(item, dot(row_, ridge_.estimate()), bonus);
      next.exact = true;
      if (bonus.any()) return false;
    }
    double score = next.mean;
    if (bonus.any()) {
      const double squared_width = ridge_.squared_width(row_);
      widths_.reset(item, squared_width);
      score += bonus(std::sqrt(squared_width));
    }
    scored_in_[item] = round_;
    leader.offer(item, score);
    return true;
  }

  void choose_favourites(std::span<const std::uint32_t> contenders, Bonus bonus) {
    best_.clear();
    const auto consider = [&](std::uint32_t item) {
      best_.offer({-candidate(item, means_.tight(item), bonus).bound, item});
    };
    for (const std::uint32_t item : favourites_) {
      if (!std::ranges::binary_search(contenders, item)) consider(item);
    }
    std::ranges::for_each(contenders, consider);
    favourites_.clear();
    std::ranges::transform(best_.sorted(), std::back_inserter(favourites_), &Neighbour::id);
  }

  const Matrix& pool_;
  TieOrder ties_;
  Ridge ridge_;
  MeanBounds means_;
  WidthBounds widths_;
  std::vector<double> row_;
  std::size_t round_ = 0;
  std::vector<std::size_t> scored_in_;  ///< The last round in which each row was scored exactly.
  std::vector<std::uint32_t> favourites_;
  NearestSet best_{most_favourites};
  std::vector<std::uint32_t> batch_;
  std::vector<Candidate> waiting_;
  std::vector<Candidate> heap_;
};

}  // namespace

std::unique_ptr<LinearScores> screened_scores(const Matrix& pool, double ridge, TieOrder ties) {
  return std::make_unique<ScreenedScores>(pool, ridge, ties);
}

}  // namespace askbench
