#include <algorithm>
#include <array>
#include <cmath>

#include "sim/math/kd_tree.hpp"
#include "sim/math/nearest_set.hpp"
#include "sim/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/neighbour_tree.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Lanes = hn::Vec<Tag>;

/// A few near queries, one in each lane of a vector, that go through the tree together. Distances
/// are summed in order of column, as `distance` does. Rounding never reverses an order, so a box's
/// distance, summed likewise, is at most that of any point in it.
template <Norm norm>
class Party {
 public:
  Party(const KdTree& tree, std::size_t count)
      : tree_(tree),
        count_(count <= most_ranks ? count : 1),
        crowds_(count <= most_ranks ? 0 : lanes(), NearestSet(count)),
        queries_(tree.columns() * lanes()),
        distances_(count_ * lanes()),
        ids_(count_ * lanes()) {}

  static std::size_t lanes() { return hn::Lanes(Tag{}); }

  /// Searches for the queries from one place to before another. Spare lanes repeat the last.
  void search(const KdTree& asked, std::size_t begin, std::size_t end) {
    for (std::size_t j = 0; j < asked.columns(); ++j) {
      for (std::size_t lane = 0; lane < lanes(); ++lane)
        queries_.span()[j * lanes() + lane] = asked.column(j)[std::min(begin + lane, end - 1)];
    }
    for (std::size_t rank = 0; rank < count_; ++rank)
      keep(rank, hn::Set(Tag{}, HUGE_VAL), hn::Set(Tag{}, HUGE_VAL));
    for (NearestSet& crowd : crowds_) crowd.clear();
    visit(0);
  }

  void report(std::size_t lane, std::span<Neighbour> nearest) {
    if (!crowds_.empty()) {
      std::ranges::copy(crowds_[lane].sorted(), nearest.begin());
      return;
    }
    for (std::size_t rank = 0; rank < count_; ++rank) {
      nearest[rank].distance = distances_.span()[rank * lanes() + lane];
      nearest[rank].id = static_cast<std::uint32_t>(ids_.span()[rank * lanes() + lane]);
    }
  }

 private:
  /// Insertion costs the square of the ranks. Past so many each lane has a heap instead, and the
  /// one rank holds that heap's reach.
  static constexpr std::size_t most_ranks = 200;

  static Lanes at(const Buffer<double>& rows, std::size_t row) {
    return hn::Load(Tag{}, rows.span().data() + row * lanes());
  }

  static Lanes term(Lanes gap) { return norm == Norm::euclidean ? gap * gap : hn::Abs(gap); }

  void keep(std::size_t rank, Lanes distance, Lanes id) {
    hn::Store(distance, Tag{}, distances_.span().data() + rank * lanes());
    hn::Store(id, Tag{}, ids_.span().data() + rank * lanes());
  }

  /// The lanes in which this (distance, id) comes before the neighbour of that rank.
  hn::Mask<Tag> precedes(Lanes distance, Lanes id, std::size_t rank) const {
    const Lanes other = at(distances_, rank);
    return hn::Or(distance < other, hn::And(distance == other, id < at(ids_, rank)));
  }

  Lanes distance_to_box(std::size_t node) const {
    const double* box = tree_.box(node);
    Lanes sum = hn::Zero(Tag{});
    for (std::size_t j = 0; j < tree_.columns(); ++j) {
      const Lanes x = at(queries_, j);
      sum += term(x - hn::Clamp(x, hn::Set(Tag{}, box[2 * j]), hn::Set(Tag{}, box[2 * j + 1])));
    }
    return sum;
  }

  hn::Mask<Tag> wanted(std::size_t node, Lanes distance) const {
    return precedes(distance, hn::Set(Tag{}, tree_.nodes()[node].least_id), count_ - 1);
  }

  void visit(std::size_t node) {
    const KdTree::Node& here = tree_.nodes()[node];
    if (here.second == 0) return scan(here);
    std::size_t near = node + 1;
    std::size_t far = here.second;
    Lanes to_near = distance_to_box(near);
    Lanes to_far = distance_to_box(far);
    // The queries that still want either child vote on which comes first.
    const auto voters = hn::Or(wanted(near, to_near), wanted(far, to_far));
    if (2 * hn::CountTrue(Tag{}, hn::And(voters, to_far < to_near)) >
        hn::CountTrue(Tag{}, voters)) {
      std::swap(near, far);
      std::swap(to_near, to_far);
    }
    if (!hn::AllFalse(Tag{}, wanted(near, to_near))) visit(near);
    if (!hn::AllFalse(Tag{}, wanted(far, to_far))) visit(far);
  }

  void scan(const KdTree::Node& leaf) {
    for (std::size_t place = leaf.begin; place < leaf.end; ++place) {
      Lanes sum = hn::Zero(Tag{});
      for (std::size_t j = 0; j < tree_.columns(); ++j)
        sum += term(at(queries_, j) - hn::Set(Tag{}, tree_.column(j)[place]));
      if (crowds_.empty()) {
        insert(sum, hn::Set(Tag{}, tree_.ids()[place]));
      } else {
        offer(sum, tree_.ids()[place]);
      }
    }
  }

  void offer(Lanes distance, std::uint32_t id) {
    std::array<double, hn::MaxLanes(Tag{})> each;
    hn::StoreU(distance, Tag{}, each.data());
    for (std::size_t lane = 0; lane < lanes(); ++lane) {
      crowds_[lane].offer({each[lane], id});
      distances_.span()[lane] = crowds_[lane].reach();
    }
  }

  /// One step of an insertion sort, in every lane at once.
  void insert(Lanes distance, Lanes id) {
    std::size_t rank = count_ - 1;
    for (auto moves = precedes(distance, id, rank); !hn::AllFalse(Tag{}, moves); --rank) {
      const Lanes new_distance = hn::IfThenElse(moves, distance, at(distances_, rank));
      const Lanes new_id = hn::IfThenElse(moves, id, at(ids_, rank));
      if (rank == 0) return keep(0, new_distance, new_id);
      moves = precedes(distance, id, rank - 1);
      keep(rank, hn::IfThenElse(moves, at(distances_, rank - 1), new_distance),
           hn::IfThenElse(moves, at(ids_, rank - 1), new_id));
    }
  }

  const KdTree& tree_;
  std::size_t count_;  ///< Of the ranks.
  std::vector<NearestSet> crowds_;
  Buffer<double> queries_;    ///< A vector for each column.
  Buffer<double> distances_;  ///< A vector for each rank.
  Buffer<double> ids_;
};

template <Norm norm>
void search_by(const KdTree& tree, const KdTree& asked, std::size_t begin, std::size_t end,
               std::size_t count, const NeighbourSink& sink) {
  Party<norm> party(tree, count);
  std::vector<Neighbour> nearest(count);
  for (std::size_t first = begin; first < end; first += party.lanes()) {
    party.search(asked, first, end);
    for (std::size_t place = first; place < std::min(first + party.lanes(), end); ++place) {
      party.report(place - first, nearest);
      sink(asked.ids()[place], nearest);
    }
  }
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
  const KdTree& tree = points.derived().get("", [&] { return KdTree(points, 20); });
  const KdTree asked(queries, 8);
  for_each_block(queries.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(search)(tree, asked, begin, end, std::min(count, points.rows()), sink,
                                 norm);
  });
}

}  // namespace askbench
#endif
