#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/math/kernels.hpp"
#include "sim/math/nearest_set.hpp"
#include "sim/math/sketch.hpp"
#include "sim/parallel.hpp"

namespace askbench {
namespace {

/// What a pass over all heads reads of each point, side by side.
struct HeadTerms {
  explicit HeadTerms(const Sketch& sketch) : all(sketch.heads.size()) {
    std::iota(all.begin(), all.end(), 0);
    for (const std::uint32_t id : all) {
      const Rounding& head = sketch.heads.rounding(id);
      units.push_back(head.unit);
      squares.push_back(head.unit * head.unit * head.square);
    }
  }

  std::vector<std::uint32_t> all;
  std::vector<double> units;
  std::vector<double> squares;
};

/// Narrows the points down in three steps: by their heads, by their 16-bit rows, and exactly.
class Narrowing {
 public:
  Narrowing(const Matrix& points, const Sketch& asked, std::size_t count)
      : points_(points),
        sketch_(sketch_of(points).sketch),
        terms_(points.derived().get("", [&] { return HeadTerms(sketch_); })),
        asked_(asked),
        seeds_(std::min(2 * count, points.rows())),
        nearest_(count),
        gaps_(points.rows()),
        point_(points.columns()) {}

  /// The products of every head with those of some queries, a tile at a time for the cache's sake.
  void start_block(std::size_t begin, std::size_t end) {
    constexpr std::size_t tile = 128;
    const std::size_t size = points_.rows();
    begin_ = begin;
    head_products_.resize((end - begin) * size);
    for (std::size_t first = 0; first < size; first += tile) {
      const auto rows = std::span(terms_.all).subspan(first, std::min(tile, size - first));
      for (std::size_t query = begin; query < end; ++query) {
        sketch_.heads.products(rows, asked_.heads[query],
                               std::span(head_products_).subspan((query - begin) * size + first));
      }
    }
  }

  std::span<const Neighbour> find(std::size_t query, std::span<const double> x) {
    measure_heads(query);
    // The nearest heads are likely to be near rows, and so give a tight reach.
    listed_.clear();
    std::ranges::transform(seeds_.sorted(), std::back_inserter(listed_), &Neighbour::id);
    const double room = narrow(query) + asked_.head_errors[query];
    listed_.clear();
    for (const std::uint32_t id : terms_.all) {
      const double most = room + sketch_.head_errors[id];
      if (gaps_[id] <= most * most) listed_.push_back(id);
    }
    narrow(query);
    nearest_.clear();
    for (const std::uint32_t id : listed_) {
      points_.read(id, point_);
      nearest_.offer({squared_distance(point_, x), id});
    }
    return nearest_.sorted();
  }

 private:
  void measure_heads(std::size_t query) {
    const Rounding& head = asked_.heads.rounding(query);
    const double square = head.unit * head.unit * head.square;
    const std::int32_t* products = &head_products_[(query - begin_) * gaps_.size()];
    for (std::size_t id = 0; id < gaps_.size(); ++id) {
      gaps_[id] = square + terms_.squares[id] - 2 * head.unit * terms_.units[id] * products[id];
    }
    seeds_.clear();
    for (const std::uint32_t id : terms_.all) seeds_.offer({gaps_[id], id});
  }

  /// Keeps the listed points that could be among the nearest of them, and returns how far those are
  /// at most.
  double narrow(std::size_t query) {
    const Rounding& x = asked_.whole.rounding(query);
    products_.resize(listed_.size());
    sketch_.whole.products(listed_, asked_.whole[query], products_);
    least_.clear();
    nearest_.clear();
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      const Rounding& point = sketch_.whole.rounding(listed_[i]);
      const double distance = rounded_distance(x, point, products_[i]);
      least_.push_back(distance - x.error - point.error);
      nearest_.offer({distance + x.error + point.error, listed_[i]});
    }
    // Exact squared distances round to 0 below this, and then tie.
    const double reach = std::max(nearest_.reach(), 1e-150);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      if (least_[i] <= reach) listed_[kept++] = listed_[i];
    }
    listed_.resize(kept);
    return reach;
  }

  const Matrix& points_;
  const Sketch& sketch_;
  const HeadTerms& terms_;
  const Sketch& asked_;
  NearestSet seeds_;
  NearestSet nearest_;
  std::size_t begin_ = 0;
  std::vector<std::int32_t> head_products_;
  std::vector<double> gaps_;  ///< Squared distances between rounded heads.
  std::vector<std::uint32_t> listed_;
  std::vector<std::int32_t> products_;
  std::vector<double> least_;
  std::vector<double> point_;
};

}  // namespace

void neighbours_by_sketch(const Matrix& points, const Matrix& queries, std::size_t count,
                          const NeighbourSink& sink, Norm /*norm*/) {
  constexpr std::size_t block = 16;
  const OwnSketch& own = sketch_of(points);
  const auto other = &queries == &points ? nullptr : std::make_unique<Sketch>(queries, own.basis);
  for_each_block(queries.rows(), 16 * block, [&](std::size_t begin, std::size_t end) {
    Narrowing narrowing(points, other ? *other : own.sketch, std::min(count, points.rows()));
    for (std::size_t query = begin; query < end; ++query) {
      if ((query - begin) % block == 0) narrowing.start_block(query, std::min(query + block, end));
      sink(query, narrowing.find(query, queries.row(query)));
    }
  });
}

}  // namespace askbench
