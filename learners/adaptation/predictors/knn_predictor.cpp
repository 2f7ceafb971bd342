#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "learners/adaptation/predictors/predictor.hpp"
#include "sim/math/neighbours/reverse_neighbours.hpp"

namespace askbench {
namespace {

class KnnPredictor final : public Predictor {
 public:
  KnnPredictor(const Evidence& evidence, std::size_t k)
      : evidence_(evidence),
        geometry_(evidence.geometry),
        k_(std::min(k, evidence.labels.size())),
        guess_(evidence.first_class([](std::uint32_t /*index*/) { return true; })) {}

  std::vector<Label> predict(const Geometry::Points& points) override {
    const NeighbourLists& lists = nearest_to(points);
    std::vector<Label> predicted(lists.size());
    for (std::size_t i = 0; i < lists.size(); ++i) predicted[i] = judge(lists[i]).label;
    return predicted;
  }

  /// One search serves a block of the rows to come, so that each is then compared only with the
  /// labels bought since. Once labels expire a search is soon stale, and a block is one row.
  Label predict_target(Item row) override {
    const Geometry::Points& target = geometry_.target();
    if (!block_ || row >= block_begin_ + block_->lists.size() || stale(*block_)) {
      const std::size_t rows = evidence_.forgotten > 0 ? 1 : 256 + evidence_.bought.size() / 16;
      const auto block = row_range(target, row, std::min(row + rows, target->rows()));
      block_ = fresh(block->rows());
      block_begin_ = row;
      offer_sources(target, row, block_->lists);
      show_bought(0, *block, block_->lists, 0);
    }
    show_bought(block_->seen, *row_range(target, row, row + 1), block_->lists, row - block_begin_);
    return judge(block_->lists[row - block_begin_]).label;
  }

  Uncertainties uncertainties() override {
    const Matrix& target = *geometry_.target();
    // A few new labels change few rows' neighbours, so only those rows are revised. With many, or
    // with sparse rows, a fresh search is faster.
    if (!uncertainties_.empty() && !stale(target_) && target.sparse() == nullptr &&
        evidence_.bought.size() - target_.seen <= 8) {
      changed_.clear();
      while (target_.seen < evidence_.bought.size())
        revise_uncertainties(evidence_.bought[target_.seen++]);
      return {uncertainties_, changed_};
    }
    target_ = {nearest_to(geometry_.target()), evidence_.bought.size(), evidence_.forgotten};
    uncertainties_.resize(target.rows());
    if (target.sparse() == nullptr)
      reached_ = std::make_unique<ReverseNeighbours>(target, geometry_.norm());
    for (std::size_t row = 0; row < target.rows(); ++row) note_uncertainty(row);
    return {uncertainties_};
  }

 private:
  /// Some points' neighbours, and the evidence that they reflect.
  struct Known {
    NeighbourLists lists;
    std::size_t seen;  ///< How many of the bought labels they have been shown.
    std::size_t forgotten;
  };

  struct Judgement {
    Label label = 0;
    double uncertainty = 0;
  };

  Known fresh(std::size_t rows) const {
    return {{rows, k_, geometry_.ties()}, evidence_.bought.size(), evidence_.forgotten};
  }
  bool stale(const Known& known) const { return known.forgotten != evidence_.forgotten; }

  /// Offers each list the source points nearest to its row of `points`, from row `first` on.
  void offer_sources(const Geometry::Points& points, std::size_t first,
                     NeighbourLists& lists) const {
    if (!evidence_.source_counts) return;
    const TrialNeighbours& sources = geometry_.nearest_sources(points, k_);
    for (std::size_t i = 0; i < lists.size(); ++i) lists.offer(i, sources, first + i);
  }

  /// Shows the labels bought, from the `from`-th on, to the lists from the `first`-th on.
  void show_bought(std::size_t from, const Matrix& queries, NeighbourLists& lists,
                   std::size_t first) const {
    if (from == evidence_.bought.size()) return;
    std::vector<Item> rows(evidence_.bought.begin() + static_cast<std::ptrdiff_t>(from),
                           evidence_.bought.end());
    lists.show(
        *select_rows(geometry_.target(), rows),
        [&](std::uint32_t i) { return geometry_.sources() + rows[i]; }, queries, geometry_.norm(),
        first);
  }

  const NeighbourLists& nearest_to(const Geometry::Points& points) {
    std::optional<Known>& known = known_[points];
    if (!known || stale(*known)) {
      known = fresh(points->rows());
      known->seen = 0;
      offer_sources(points, 0, known->lists);
    }
    show_bought(std::exchange(known->seen, evidence_.bought.size()), *points, known->lists, 0);
    return known->lists;
  }

  void note_uncertainty(std::size_t row) {
    const auto nearest = target_.lists[row];
    uncertainties_[row] = judge(nearest).uncertainty;
    if (reached_ && nearest.size() == k_) reached_->set_reach(row, nearest.back().distance);
  }

  void revise_uncertainties(Item bought) {
    // A point that k of its own copies come before is nobody's neighbour.
    const auto own = target_.lists[bought];
    if (own.size() == k_ &&
        NearerFirst{geometry_.ties()}(own.back(), {0, geometry_.sources() + bought}))
      return;
    for (const auto [gap, row] : reached_->find(geometry_.target()->row(bought))) {
      if (!target_.lists.offer(row, {gap, geometry_.sources() + bought})) continue;
      const double before = uncertainties_[row];
      note_uncertainty(row);
      if (uncertainties_[row] != before) changed_.push_back(row);
    }
  }

  Judgement judge(std::span<const Neighbour> nearest) {
    if (nearest.empty()) return {guess_};
    return evidence_.classes > 0 ? vote(nearest) : average(nearest);
  }

  /// The uncertainty is the runner-up's share of the vote less the winner's.
  Judgement vote(std::span<const Neighbour> nearest) {
    tallies_.clear();  // In order of their nearest member.
    double total = 0;
    for (const Neighbour& each : nearest) {
      const Label label = evidence_.labels[each.id];
      auto tally = std::ranges::find(tallies_, label, &Tally::first);
      if (tally == tallies_.end()) tally = tallies_.emplace(tally, label, 0);
      tally->second += evidence_.weight(each.id);
      total += evidence_.weight(each.id);
    }
    const auto winner = std::ranges::max_element(tallies_, {}, &Tally::second);
    const double won = std::exchange(winner->second, 0);
    return {winner->first, (std::ranges::max(tallies_, {}, &Tally::second).second - won) / total};
  }

  /// The uncertainty is the labels' variance.
  Judgement average(std::span<const Neighbour> nearest) const {
    const auto mean_of = [&](const auto& value) {
      double sum = 0;
      double total = 0;
      for (const Neighbour& each : nearest) {
        sum += evidence_.weight(each.id) * value(evidence_.labels[each.id]);
        total += evidence_.weight(each.id);
      }
      return sum / total;
    };
    const double mean = mean_of(std::identity{});
    return {mean, mean_of([&](Label label) { return (label - mean) * (label - mean); })};
  }

  using Tally = std::pair<Label, double>;

  const Evidence& evidence_;
  const Geometry& geometry_;
  std::size_t k_;
  Label guess_;  ///< What it predicts without any label.
  std::map<Geometry::Points, std::optional<Known>> known_;
  std::optional<Known> block_;
  std::size_t block_begin_ = 0;
  std::vector<Tally> tallies_;
  Known target_ = fresh(0);  ///< The neighbours behind `uncertainties_`.
  std::vector<double> uncertainties_;
  std::vector<Item> changed_;
  std::unique_ptr<ReverseNeighbours> reached_;  ///< A row reaches as far as its last neighbour.
};

}  // namespace

std::unique_ptr<Predictor> knn_predictor(const Evidence& evidence, std::size_t k) {
  return std::make_unique<KnnPredictor>(evidence, k);
}

}  // namespace askbench
