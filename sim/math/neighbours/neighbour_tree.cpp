#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/threads/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/neighbours/neighbour_tree.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/neighbours/lane_ranks.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

/// A few near queries, one in each lane, that go through the tree together. Distances are summed in
/// order of column, as `distance` does. Rounding never reverses an order, so a box's distance,
/// summed likewise, is at most that of any point in it.
template <Norm norm, class Keeper>
class QueryBlock {
 public:
  QueryBlock(const KdTree& tree, std::size_t count, Keeper keeper)
      : tree_(tree),
        count_(count),
        keeper_(std::move(keeper)),
        queries_(tree.columns() * party_size),
        nearest_(count) {}

  /// Searches for the queries from one place to before another, and gives them to the sink.
  void search(const KdTree& asked, std::size_t begin, std::size_t end, const NeighbourSink& sink) {
    for (std::size_t j = 0; j < asked.columns(); ++j) {
      for (std::size_t lane = 0; lane < party_size; ++lane)  // Spare lanes repeat the last.
        queries_.span()[j * party_size + lane] = asked.column(j)[std::min(begin + lane, end - 1)];
    }
    keeper_.clear();
    visit(0);
    for (std::size_t place = begin; place < end; ++place) {
      keeper_.report(place - begin, nearest_);
      sink(asked.ids()[place], nearest_);
    }
  }

 private:
  /// `nearest(j, x)` gives the other end in column j.
  HWY_INLINE Distances distances_to(const auto& nearest) const {
    Distances sums;
    sums.fill(hn::Zero(Reals{}));
    for (std::size_t j = 0; j < tree_.columns(); ++j) {
      for (std::size_t part = 0; part < sums.size(); ++part) {
        const auto x = hn::Load(Reals{}, &queries_.span()[j * party_size + part * part_size]);
        const auto gap = x - nearest(j, x);
        sums[part] += norm == Norm::euclidean ? gap * gap : hn::Abs(gap);
      }
    }
    return sums;
  }

  HWY_INLINE Distances distances_to_box(std::size_t node) const {
    const double* box = tree_.box(node);
    return distances_to([box](std::size_t j, auto x) HWY_ATTR {
      return hn::Clamp(x, hn::Set(Reals{}, box[2 * j]), hn::Set(Reals{}, box[2 * j + 1]));
    });
  }

  void visit(std::size_t node) {
    const KdTree::Node& here = tree_.nodes()[node];
    if (here.second == 0) return scan(here);
    const std::array<std::size_t, 2> children{node + 1, here.second};
    const std::array to{distances_to_box(children[0]), distances_to_box(children[1])};
    // The queries that still want either child vote on which comes first.
    const std::uint64_t voters = at_most(to[0], keeper_.reach()) | at_most(to[1], keeper_.reach());
    const std::size_t first =
        2 * hwy::PopCount(voters & at_most(to[0], to[1])) < hwy::PopCount(voters) ? 1 : 0;
    if (at_most(to[first], keeper_.reach()) != 0) visit(children[first]);
    if (at_most(to[1 - first], keeper_.reach()) != 0) visit(children[1 - first]);
  }

  void scan(const KdTree::Node& leaf) {
    const std::size_t size =
        std::min<std::size_t>(leaf.end - leaf.begin, std::max(count_, tree_.leaf_size()));
    keeper_.offer(tree_.ids().subspan(leaf.begin, size), [&](std::size_t i) HWY_ATTR {
      return distances_to([&](std::size_t j, auto /*x*/) HWY_ATTR {
        return hn::Set(Reals{}, tree_.column(j)[leaf.begin + i]);
      });
    });
  }

  const KdTree& tree_;
  std::size_t count_;
  Keeper keeper_;
  Buffer<double> queries_;  ///< Every lane's value, for each column.
  std::vector<Neighbour> nearest_;
};

template <Norm norm>
void search_by(const KdTree& tree, const KdTree& asked, std::size_t begin, std::size_t end,
               std::size_t count, const NeighbourSink& sink) {
  const auto search_with = [&]<class Keeper>(Keeper keeper) HWY_ATTR {
    QueryBlock<norm, Keeper> party(tree, count, std::move(keeper));
    for (std::size_t first = begin; first < end; first += party_size)
      party.search(asked, first, std::min(first + party_size, end), sink);
  };
  if (count > LaneRanks::most) return search_with(LaneHeaps(count));
  double diameter = 0;
  for (std::size_t j = 0; j < tree.columns(); ++j)
    diameter += distance_term(tree.box(0)[2 * j + 1] - tree.box(0)[2 * j], norm);
  search_with(LaneRanks(count, diameter));
}

void search(const KdTree& tree, const KdTree& asked, std::size_t begin, std::size_t end,
            std::size_t count, const NeighbourSink& sink, Norm norm) {
  (norm == Norm::euclidean ? search_by<Norm::euclidean>
                           : search_by<Norm::manhattan>)(tree, asked, begin, end, count, sink);
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(search);

void neighbours_by_tree(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm) {
  const KdTree& tree = tree_of(points);
  const KdTree asked(queries, 16);
  for_each_block(queries.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(search)(tree, asked, begin, end, std::min(count, points.rows()), sink,
                                 norm);
  });
}

}  // namespace askbench
#endif
