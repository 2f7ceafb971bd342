#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/search_methods.hpp"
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
class TreeQueryBlock {
 public:
  TreeQueryBlock(const KdTree& tree, const Wanted& wanted, Keeper keeper)
      : tree_(tree),
        most_scanned_(std::max(wanted.count + wanted.spare, tree.leaf_size())),
        keeper_(std::move(keeper)),
        queries_(tree.columns() * block_lanes) {}

  /// Finds the neighbours of the queries at places `begin` to before `end`, and gives them to the
  /// sink.
  void search(const KdTree& asked, std::size_t begin, std::size_t end, const NeighbourSink& sink) {
    for (std::size_t j = 0; j < asked.columns(); ++j) {
      for (std::size_t lane = 0; lane < block_lanes; ++lane)  // Spare lanes repeat the last.
        queries_.span()[j * block_lanes + lane] = asked.column(j)[std::min(begin + lane, end - 1)];
    }
    keeper_.clear();
    visit(0);
    for (std::size_t place = begin; place < end; ++place)
      sink(asked.ids()[place], keeper_.nearest(place - begin));
  }

 private:
  /// The distance from each query to a point whose value in column j is `nearest(j, query's
  /// value)`.
  HWY_INLINE Distances distances_to(const auto& nearest) const {
    Distances sums;
    sums.fill(hn::Zero(Reals{}));
    for (std::size_t j = 0; j < tree_.columns(); ++j) {
      for (std::size_t part = 0; part < sums.size(); ++part) {
        const auto x = hn::Load(Reals{}, &queries_.span()[j * block_lanes + part * vector_lanes]);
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
    const std::size_t size = std::min<std::size_t>(leaf.end - leaf.begin, most_scanned_);
    keeper_.offer(tree_.ids().subspan(leaf.begin, size), [&](std::size_t i) HWY_ATTR {
      return distances_to([&](std::size_t j, auto /*x*/) HWY_ATTR {
        return hn::Set(Reals{}, tree_.column(j)[leaf.begin + i]);
      });
    });
  }

  const KdTree& tree_;
  std::size_t most_scanned_;  ///< A larger leaf holds copies of one point, and no more can be kept.
  Keeper keeper_;
  Buffer<double> queries_;  ///< Every lane's value, for each column.
};

template <Norm norm>
void search_by(const KdTree& tree, const KdTree& asked, std::size_t begin, std::size_t end,
               const Wanted& wanted, const NeighbourSink& sink) {
  const auto search_with = [&]<class Keeper>(Keeper keeper) HWY_ATTR {
    TreeQueryBlock<norm, Keeper> block(tree, wanted, std::move(keeper));
    for (std::size_t first = begin; first < end; first += block_lanes)
      block.search(asked, first, std::min(first + block_lanes, end), sink);
  };
  if (wanted.count > LaneRanks::most) return search_with(LaneHeaps(wanted));
  double diameter = 0;
  for (std::size_t j = 0; j < tree.columns(); ++j)
    diameter += distance_term(tree.box(0)[2 * j + 1] - tree.box(0)[2 * j], norm);
  search_with(LaneRanks(wanted, diameter));
}

void search(const KdTree& tree, const KdTree& asked, std::size_t begin, std::size_t end,
            const Wanted& wanted, const NeighbourSink& sink) {
  (wanted.norm == Norm::euclidean
       ? search_by<Norm::euclidean>
       : search_by<Norm::manhattan>)(tree, asked, begin, end, wanted, sink);
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(search);

void neighbours_by_tree(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                        const NeighbourSink& sink) {
  const KdTree& tree = tree_of(points);
  const KdTree asked(queries, 16);
  for_each_block(queries.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(search)(tree, asked, begin, end, wanted, sink);
  });
}

}  // namespace askbench
#endif
