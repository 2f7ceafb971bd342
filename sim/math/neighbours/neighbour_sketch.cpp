#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/neighbours/search_methods.hpp"
#include "sim/math/quantized/sketch.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// A tree of the first few coordinates of the rounded projections or, if the sketch has none, of
/// the rounded rows.
KdTree leading_tree(const Sketch& sketch, std::size_t columns, std::size_t leaf_size) {
  const RoundedRows& rows = sketch.projections.stride() > 0 ? sketch.projections : sketch.whole;
  columns = std::min(columns, most_tree_columns);
  std::vector<double> values;
  values.reserve(rows.size() * columns);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::int16_t value : rows[row].first(columns))
      values.push_back(rows.rounding(row).unit * value);
  }
  return {DenseMatrix(columns, std::move(values)), leaf_size};
}

/// The points, in small groups that lie near each other.
struct Leaves {
  struct Leaf {
    std::span<const std::uint32_t> ids;
    const double* box;
    double error;  ///< The most that rounding has moved any of them.
  };

  Leaves(const Sketch& sketch, std::size_t columns) : tree(leading_tree(sketch, columns, 192)) {
    for (std::size_t node = 0; node < tree.nodes().size(); ++node) {
      const KdTree::Node& leaf = tree.nodes()[node];
      if (leaf.second != 0) continue;
      all.push_back({tree.ids().subspan(leaf.begin, leaf.end - leaf.begin), tree.box(node), 0});
      for (const std::uint32_t id : all.back().ids)
        all.back().error = std::max(all.back().error, sketch.projection_errors[id]);
    }
  }

  KdTree tree;
  std::vector<Leaf> all;
};

/// A few near queries. Points are ruled out for all of them at once: by their leaf's box, by their
/// projections, and by their 16-bit rows. What remains is measured exactly.
class QueryBlock {
 public:
  QueryBlock(const Sketch& points, const Sketch& asked, const KdTree& order, std::size_t first,
             std::size_t count)
      : points_(points),
        asked_(asked),
        order_(order),
        first_(first),
        queries_(order.ids().subspan(first,
                                     std::min(InterleavedRows::size, order.ids().size() - first))),
        projections_(asked.projections, queries_),
        wholes_(asked.whole, queries_),
        bounds_(queries_.size(), NearestSet(count)),
        candidates_(queries_.size()) {
    for (std::size_t lane = 0; lane < queries_.size(); ++lane) set_reach(lane);
  }

  void visit(const Leaves::Leaf& leaf) {
    if (!reaches(leaf)) return;
    listed_.assign(leaf.ids.begin(), leaf.ids.end());
    // Once the projections have ruled little out for a while, they are tried only now and then.
    ++fruitless_;
    if (points_.projections.stride() > 0 && (fruitless_ < 16 || fruitless_ % 8 == 0)) {
      projections_.keep_near(points_.projections, leaf.error, reach_, listed_, finds_);
      if (8 * listed_.size() < 7 * leaf.ids.size()) fruitless_ = 0;
    }
    wholes_.keep_near(points_.whole, leaf.error, reach_, listed_, finds_);
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      for (std::uint32_t lanes = finds_.lanes[i]; lanes != 0; lanes &= lanes - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
        offer(lane, listed_[i], finds_.products[i][lane]);
      }
    }
  }

  void finish(const Matrix& points, const Matrix& queries, const Wanted& wanted,
              const NeighbourSink& sink) {
    std::vector<std::vector<double>> asked;
    std::vector<std::pair<std::uint32_t, std::size_t>> pairs;
    for (std::size_t lane = 0; lane < queries_.size(); ++lane) {
      asked.push_back(queries.row(queries_[lane]));
      for (const auto [least, id] : candidates_[lane]) {
        if (least <= reach(lane)) pairs.emplace_back(id, lane);
      }
    }
    std::ranges::sort(pairs);  // Near queries share neighbours, which are then read once.
    std::vector<NearestSet> nearest(queries_.size(), NearestSet(wanted.count, wanted.spare));
    std::vector<double> point(points.columns());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto [id, lane] = pairs[i];
      if (i == 0 || id != pairs[i - 1].first) points.read(id, point);
      nearest[lane].offer({squared_distance(point, asked[lane]), id});
    }
    for (std::size_t lane = 0; lane < queries_.size(); ++lane)
      sink(queries_[lane], nearest[lane].sorted());
  }

 private:
  /// Exact squared distances round to 0 below 1e-150, and then tie.
  double reach(std::size_t lane) const { return std::max(bounds_[lane].reach(), 1e-150); }

  void set_reach(std::size_t lane) {
    reach_[lane] = reach(lane) + asked_.projection_errors[queries_[lane]];
  }

  bool reaches(const Leaves::Leaf& leaf) const {
    for (std::size_t lane = 0; lane < queries_.size(); ++lane) {
      double square = 0;
      for (std::size_t j = 0; j < order_.columns(); ++j) {
        const double x = order_.column(j)[first_ + lane];
        const double gap = x - std::min(std::max(x, leaf.box[2 * j]), leaf.box[2 * j + 1]);
        square += gap * gap;
      }
      const double most = reach_[lane] + leaf.error;
      if (square <= most * most) return true;
    }
    return false;
  }

  void offer(std::size_t lane, std::uint32_t id, std::int32_t product) {
    const Rounding& x = wholes_.rounding(lane);
    const Rounding& point = points_.whole.rounding(id);
    const double distance = rounded_distance(x, point, product);
    if (distance - x.error - point.error > reach(lane)) return;
    candidates_[lane].push_back({distance - x.error - point.error, id});
    bounds_[lane].offer({distance + x.error + point.error, id});
    set_reach(lane);
  }

  const Sketch& points_;
  const Sketch& asked_;
  const KdTree& order_;
  std::size_t first_;
  std::span<const std::uint32_t> queries_;
  InterleavedRows projections_;
  InterleavedRows wholes_;
  std::vector<NearestSet> bounds_;  ///< For each query, its least upper bounds on distances.
  std::vector<std::vector<Neighbour>> candidates_;  ///< For each query, points with lower bounds.
  InterleavedRows::Reach reach_ =
      InterleavedRows::no_reach();  ///< With room for the queries' rounding.
  std::size_t fruitless_ = 0;       ///< Visits since the projections last ruled out many points.
  std::vector<std::uint32_t> listed_;
  InterleavedRows::Finds finds_;
};

/// The leaves in order of their centres' distance from the mean of some queries, so that these
/// soon have a short reach.
std::vector<Neighbour> route(const Leaves& leaves, const KdTree& order, std::size_t begin,
                             std::size_t end) {
  std::vector<Neighbour> stops(leaves.all.size());
  for (std::size_t j = 0; j < order.columns(); ++j) {
    const double mean = std::reduce(order.column(j) + begin, order.column(j) + end) /
                        static_cast<double>(end - begin);
    for (std::uint32_t index = 0; index < stops.size(); ++index) {
      const double* side = leaves.all[index].box + 2 * j;
      const double gap = mean - (side[0] + side[1]) / 2;
      stops[index] = {stops[index].distance + gap * gap, index};
    }
  }
  std::ranges::sort(stops, std::less{});
  return stops;
}

}  // namespace

void neighbours_by_sketch(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                          const NeighbourSink& sink) {
  const OwnSketch& own = sketch_of(points);
  const Leaves& leaves =
      points.derived().get("", [&] { return Leaves(own.sketch, points.columns()); });
  const auto other = &queries == &points ? nullptr : std::make_unique<Sketch>(queries, own.basis);
  const Sketch& asked = other ? *other : own.sketch;
  const KdTree order = leading_tree(asked, points.columns(), 4);
  // Several blocks of queries visit the leaves together, so that a leaf is read from memory once
  // for them all.
  for_each_block(queries.rows(), 8 * InterleavedRows::size,
                 [&](std::size_t begin, std::size_t end) {
                   std::vector<QueryBlock> blocks;
                   for (std::size_t first = begin; first < end; first += InterleavedRows::size)
                     blocks.emplace_back(own.sketch, asked, order, first, wanted.count);
                   for (const Neighbour& stop : route(leaves, order, begin, end)) {
                     for (QueryBlock& block : blocks) block.visit(leaves.all[stop.id]);
                   }
                   for (QueryBlock& block : blocks) block.finish(points, queries, wanted, sink);
                 });
}

}  // namespace askbench
