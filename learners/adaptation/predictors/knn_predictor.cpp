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
        k_(std::min(k, evidence.labels.size())) {}

  std::vector<Label> predict(const Geometry::Points& points) override {
    const NeighbourLists& lists = nearest_to(points);
    std::vector<Label> predicted(lists.size());
    for (std::size_t i = 0; i < lists.size(); ++i) predicted[i] = judge(lists[i]).label;
    return predicted;
  }

  /// One search serves a block of the rows to come, each of which then has only the labels bought
  /// since to look at. While labels are being dropped, nothing can be kept.
  Label predict_target(Item row) override {
    const Geometry::Points& target = geometry_.target();
    if (!block_ || row >= block_begin_ + block_->lists.size() || stale(*block_)) {
      const std::size_t rows = evidence_.forgotten > 0 ? 1 : 256 + evidence_.bought.size() / 16;
      const auto block = row_range(target, row, std::min(row + rows, target->rows()));
      block_ = fresh(block->rows());
      block_begin_ = row;
      for (std::size_t i = 0; evidence_.source_counts && i < block->rows(); ++i) {
        for (const Neighbour& each : geometry_.nearest_sources(target, k_)[row + i])
          block_->lists.offer(i, each);
      }
      show_bought(0, *block, block_->lists, 0);
    }
    show_bought(block_->seen, *row_range(target, row, row + 1), block_->lists, row - block_begin_);
    return judge(block_->lists[row - block_begin_]).label;
  }

  Uncertainties uncertainties() override {
    const Matrix& target = *geometry_.target();
    // A few labels change few lists. Many are found faster by a search, as are sparse distances.
    if (!uncertainties_.empty() && !stale(doubted_) && target.sparse() == nullptr &&
        evidence_.bought.size() - doubted_.seen <= 8) {
      changed_.clear();
      while (doubted_.seen < evidence_.bought.size())
        revise_doubts(evidence_.bought[doubted_.seen++]);
      return {uncertainties_, changed_};
    }
    doubted_ = {nearest_to(geometry_.target()), evidence_.bought.size(), evidence_.forgotten};
    uncertainties_.resize(target.rows());
    if (target.sparse() == nullptr)
      reached_ = std::make_unique<ReverseNeighbours>(target, geometry_.norm());
    for (std::size_t row = 0; row < target.rows(); ++row) note_doubt(row);
    return {uncertainties_};
  }

 private:
  /// Some points' neighbours, and the evidence that they reflect.
  struct Known {
    NeighbourLists lists;
    std::size_t seen;
    std::size_t forgotten;
  };

  struct Judgement {
    Label label = 0;
    double doubt = 0;
  };

  Known fresh(std::size_t rows) const {
    return {{rows, k_}, evidence_.bought.size(), evidence_.forgotten};
  }
  bool stale(const Known& known) const { return known.forgotten != evidence_.forgotten; }

  void show_bought(std::size_t from, const Matrix& queries, NeighbourLists& lists,
                   std::size_t first) const {
    if (from == evidence_.bought.size()) return;
    std::vector<Item> rows(evidence_.bought.begin() + static_cast<std::ptrdiff_t>(from),
                           evidence_.bought.end());
    std::ranges::sort(rows);
    lists.show(
        *select_rows(geometry_.target(), rows),
        [&](std::uint32_t i) { return geometry_.sources() + rows[i]; }, queries, geometry_.norm(),
        first);
  }

  const NeighbourLists& nearest_to(const Geometry::Points& points) {
    if (evidence_.source_counts && evidence_.bought.empty())
      return geometry_.nearest_sources(points, k_);
    std::optional<Known>& known = known_[points];
    if (!known || stale(*known)) {
      known = {evidence_.source_counts ? geometry_.nearest_sources(points, k_)
                                       : NeighbourLists(points->rows(), k_),
               0, evidence_.forgotten};
    }
    show_bought(std::exchange(known->seen, evidence_.bought.size()), *points, known->lists, 0);
    return known->lists;
  }

  void note_doubt(std::size_t row) {
    const auto nearest = doubted_.lists[row];
    uncertainties_[row] = judge(nearest).doubt;
    if (reached_ && nearest.size() == k_) reached_->set_reach(row, nearest.back().distance);
  }

  void revise_doubts(Item bought) {
    for (const auto [gap, row] : reached_->find(geometry_.target()->row(bought))) {
      if (!doubted_.lists.offer(row, {gap, geometry_.sources() + bought})) continue;
      const double before = uncertainties_[row];
      note_doubt(row);
      if (uncertainties_[row] != before) changed_.push_back(row);
    }
  }

  Judgement judge(std::span<const Neighbour> nearest) {
    if (nearest.empty()) return {};
    return evidence_.classes > 0 ? vote(nearest) : average(nearest);
  }

  /// The doubt is the runner-up's share of the vote less the winner's.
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

  /// The doubt is the labels' variance.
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
  std::map<Geometry::Points, std::optional<Known>> known_;
  std::optional<Known> block_;
  std::size_t block_begin_ = 0;
  std::vector<Tally> tallies_;
  Known doubted_ = fresh(0);  ///< The target's, as `uncertainties_` reflects them.
  std::vector<double> uncertainties_;
  std::vector<Item> changed_;
  std::unique_ptr<ReverseNeighbours> reached_;  ///< A row reaches as far as its last neighbour.
};

}  // namespace

std::unique_ptr<Predictor> knn_predictor(const Evidence& evidence, std::size_t k) {
  return std::make_unique<KnnPredictor>(evidence, k);
}

}  // namespace askbench
