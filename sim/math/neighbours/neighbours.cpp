#include "sim/math/neighbours/neighbours.hpp"

#include <algorithm>

#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

using Method = void (*)(const Matrix&, const Matrix&, std::size_t, const NeighbourSink&, Norm);

/// `often` says whether there are enough queries to pay for an index.
Method fastest(const Matrix& points, const Matrix& queries, bool often, Norm norm) {
  if (points.columns() <= most_tree_columns) {
    const bool pays = points.rows() > 64 && often;
    return pays ? neighbours_by_tree : neighbours_by_scan;
  }
  if (points.sparse() != nullptr && queries.sparse() != nullptr) return neighbours_by_index;
  return often && norm == Norm::euclidean && points.rows() >= 100 ? neighbours_by_sketch
                                                                  : neighbours_by_scan;
}

}  // namespace

double distance(std::span<const double> a, std::span<const double> b, Norm norm) {
  if (a.size() > most_tree_columns)
    return norm == Norm::euclidean ? squared_distance(a, b) : manhattan_distance(a, b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += distance_term(a[i] - b[i], norm);
  return sum;
}

void nearest_neighbours(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm) {
  fastest(points, queries, queries.rows() > 64, norm)(points, queries, count, sink, norm);
}

std::vector<Neighbour> neighbours_of_row(const std::shared_ptr<const Matrix>& pool,
                                         std::uint32_t row, std::size_t count) {
  const auto query = select_rows(pool, {row});
  std::vector<Neighbour> found;
  fastest(*pool, *query, true, Norm::euclidean)(
      *pool, *query, count,
      [&](std::size_t, std::span<const Neighbour> nearest) {
        found.assign(nearest.begin(), nearest.end());
      },
      Norm::euclidean);
  return found;
}

SparseRows neighbour_graph(const Matrix& points, std::size_t count, Norm norm) {
  count = std::min(count, points.rows() - 1);
  SparseRows graph{{0},
                   std::vector<std::uint32_t>(points.rows() * count),
                   std::vector<double>(points.rows() * count)};
  for (std::size_t row = 1; row <= points.rows(); ++row) graph.starts.push_back(row * count);
  nearest_neighbours(
      points, points, count + 1,
      [&](std::size_t row, std::span<const Neighbour> nearest) {
        std::size_t taken = 0;
        for (const Neighbour& other : nearest) {
          if (other.id == row || taken == count) continue;
          graph.columns[row * count + taken] = other.id;
          graph.values[row * count + taken] = static_cast<double>(taken + 1);
          ++taken;
        }
      },
      norm);
  return graph;
}

double local_margin(const std::shared_ptr<const Matrix>& pool, std::uint32_t row,
                    const std::function<bool(std::uint32_t)>& alike) {
  double lead = 0;
  double others = 0;
  for (const Neighbour& each : neighbours_of_row(pool, row, 11)) {
    if (each.id == row || others == 10) continue;
    lead += alike(each.id) ? 1 : -1;
    others += 1;
  }
  return others == 0 ? 1 : std::max(0.0, lead / others);
}

void neighbours_by_scan(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm) {
  const std::size_t columns = points.columns();
  // A block of queries shares each reading of a point.
  for_each_block(queries.rows(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> block((end - begin) * columns);
    const auto query = [&](std::size_t i) {
      return std::span(block).subspan(i * columns, columns);
    };
    for (std::size_t i = 0; i < end - begin; ++i) queries.read(begin + i, query(i));
    std::vector<NearestSet> nearest(end - begin, NearestSet(std::min(count, points.rows())));
    std::vector<double> point(columns);
    for (std::uint32_t id = 0; id < points.rows(); ++id) {
      points.read(id, point);
      for (std::size_t i = 0; i < nearest.size(); ++i)
        nearest[i].offer({distance(point, query(i), norm), id});
    }
    for (std::size_t i = 0; i < nearest.size(); ++i) sink(begin + i, nearest[i].sorted());
  });
}

}  // namespace askbench
