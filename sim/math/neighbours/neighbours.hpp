#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <functional>
#include <span>

#include "sim/math/matrix.hpp"

namespace askbench {

/// Euclidean distances are kept squared.
enum class Norm : std::uint8_t { euclidean, manhattan };

/// What a difference in one column adds to a distance.
inline double distance_term(double gap, Norm norm) {
  return norm == Norm::euclidean ? gap * gap : std::abs(gap);
}

/// The distance between dense rows, to the bit as every method below finds it.
double distance(std::span<const double> a, std::span<const double> b, Norm norm);

/// Neighbours are ordered by (distance, id), so the nearest 7 are always a prefix of the
/// nearest 21.
struct Neighbour {
  double distance = 0;
  std::uint32_t id = 0;

  friend auto operator<=>(const Neighbour&, const Neighbour&) = default;
};

/// Receives a query's row and its neighbours, nearest first. Called from several threads at once.
using NeighbourSink = std::function<void(std::size_t query, std::span<const Neighbour> nearest)>;

/// Finds, exactly, the `count` rows of `points` nearest to each row of `queries`, or all of them if
/// there are fewer. It chooses the fastest of the methods below.
void nearest_neighbours(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm = Norm::euclidean);

/// The `count` rows of a pool nearest to one of its own. Any index that this
/// builds stays with the pool.
std::vector<Neighbour> neighbours_of_row(const std::shared_ptr<const Matrix>& pool,
                                         std::uint32_t row, std::size_t count);

/// For each row, its `count` nearest others, or all of them if there are fewer. Unlike other sparse
/// rows they come nearest first, and a value is a rank, from 1.
SparseRows neighbour_graph(const Matrix& points, std::size_t count, Norm norm = Norm::euclidean);

/// How far a row lies from a boundary between classes, from 0 to 1: by how much those of its ten
/// nearest others that are `alike` outnumber the rest, as a share of them all.
double local_margin(const std::shared_ptr<const Matrix>& pool, std::uint32_t row,
                    const std::function<bool(std::uint32_t)>& alike);

/// By 16-bit bounds, first on a few leading directions, for dense rows in high dimensions. The
/// norm must be Euclidean.
void neighbours_by_sketch(const Matrix& points, const Matrix& queries, std::size_t count,
                          const NeighbourSink& sink, Norm norm);

/// By an inverted index. Both matrices must be sparse.
void neighbours_by_index(const Matrix& points, const Matrix& queries, std::size_t count,
                         const NeighbourSink& sink, Norm norm);

/// By a k-d tree, for low dimensions.
void neighbours_by_tree(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm);

/// By measuring every distance.
void neighbours_by_scan(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm);

}  // namespace askbench
