#include <algorithm>
#include <nanoflann.hpp>
#include <numeric>

#include "sim/math/nearest_set.hpp"
#include "sim/math/neighbours.hpp"
#include "sim/parallel.hpp"

namespace askbench {
namespace {

/// A matrix's rows, copied in an order that keeps near rows near in memory.
class Cloud {
 public:
  explicit Cloud(const Matrix& matrix)
      : columns_(matrix.columns()), ids_(matrix.rows()), values_(ids_.size() * columns_) {
    for (std::size_t row = 0; row < ids_.size(); ++row) matrix.read(row, slot(row));
    std::vector<std::uint32_t> cells = z_order_cells();
    std::vector<std::uint32_t> starts(std::size_t{1} << cell_bits_);
    for (const std::uint32_t cell : cells) ++starts[cell];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (std::uint32_t row = 0; row < ids_.size(); ++row) {
      const std::uint32_t place = starts[cells[row]]++;
      ids_[place] = row;
      matrix.read(row, slot(place));
    }
  }

  std::uint32_t id(std::size_t place) const { return ids_[place]; }
  const double* point(std::size_t place) const { return &values_[place * columns_]; }

  // What nanoflann asks of its data.
  std::size_t kdtree_get_point_count() const { return ids_.size(); }
  double kdtree_get_pt(std::size_t place, std::size_t column) const { return point(place)[column]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

 private:
  std::span<double> slot(std::size_t place) {
    return std::span(values_).subspan(place * columns_, columns_);
  }

  /// Each row's cell in a grid over the bounding box, numbered along a Z-shaped curve.
  std::vector<std::uint32_t> z_order_cells() const {
    std::vector<std::uint32_t> cells(ids_.size());
    for (std::size_t column = 0; column < std::min(columns_, cell_bits_); ++column) {
      double low = point(0)[column];
      double high = low;
      for (std::size_t row = 0; row < cells.size(); ++row) {
        low = std::min(low, point(row)[column]);
        high = std::max(high, point(row)[column]);
      }
      for (std::size_t row = 0; row < cells.size() && low < high; ++row) {
        const auto level =
            static_cast<std::uint32_t>((point(row)[column] - low) / (high - low) * 0xffffff);
        for (std::size_t bit = column, depth = 23; bit < cell_bits_; bit += columns_, --depth) {
          cells[row] |= (level >> depth & 1U) << (cell_bits_ - 1 - bit);
        }
      }
    }
    return cells;
  }

  std::size_t columns_;
  std::vector<std::uint32_t> ids_;
  std::vector<double> values_;
  std::size_t cell_bits_ = std::min<std::size_t>(20, std::bit_width(ids_.size() / 8));
};

/// Lets nanoflann fill a NearestSet.
struct Collector {
  const Cloud& cloud;
  NearestSet& nearest;

  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names.
  /// Widened, as the tree drops a point at exactly this distance, and rounds its boxes' distances.
  double worstDist() const { return nearest.reach() * (1 + 1e-9) + 1e-300; }
  bool addPoint(double distance, std::uint32_t place) const {
    nearest.offer({distance, cloud.id(place)});
    return true;
  }
  // NOLINTEND(readability-identifier-naming)
  static bool full() { return true; }
  static void sort() {}
};

/// Sums in order of column, as `distance` does.
template <Norm norm>
struct Metric {
  using ElementType = double;
  using DistanceType = double;

  explicit Metric(const Cloud& points) : cloud(points) {}
  // NOLINTNEXTLINE(readability-identifier-naming): nanoflann's name.
  double evalMetric(const double* x, std::size_t place, std::size_t columns) const {
    double sum = 0;
    for (std::size_t i = 0; i < columns; ++i)
      sum += distance_term(x[i] - cloud.point(place)[i], norm);
    return sum;
  }
  static double accum_dist(double a, double b, std::size_t /*column*/) {
    return distance_term(a - b, norm);
  }

  const Cloud& cloud;
};

template <Norm norm>
void search_tree(const Matrix& points, const Matrix& queries, std::size_t count,
                 const NeighbourSink& sink) {
  const Cloud cloud(points);
  const Cloud asked(queries);
  const nanoflann::KDTreeSingleIndexAdaptor<Metric<norm>, Cloud> tree(
      static_cast<int>(points.columns()), cloud, {16});
  for_each_block(queries.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    NearestSet nearest(std::min(count, points.rows()));
    Collector collector{cloud, nearest};
    for (std::size_t place = begin; place < end; ++place) {
      nearest.clear();
      tree.findNeighbors(collector, asked.point(place), {});
      sink(asked.id(place), nearest.sorted());
    }
  });
}

}  // namespace

void neighbours_by_tree(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm) {
  (norm == Norm::euclidean ? search_tree<Norm::euclidean>
                           : search_tree<Norm::manhattan>)(points, queries, count, sink);
}

}  // namespace askbench
