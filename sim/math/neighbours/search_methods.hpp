#pragma once

// The exact ways to search for neighbours. They give the same answers at different speeds.

#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

/// A method reports each query's `count` nearest points by (distance, id), followed by up to
/// `spare` more that are exactly as far as the last of those.
struct Wanted {
  std::size_t count;  ///< From 1 to the number of points.
  std::size_t spare;
  Norm norm;
};

using SearchMethod = void (*)(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                              const NeighbourSink& sink);

/// By bounds from 16-bit copies of the rows, first along a few leading directions, for dense rows
/// in high dimensions. The norm must be Euclidean.
void neighbours_by_sketch(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                          const NeighbourSink& sink);

/// By an inverted index. Both matrices must be sparse.
void neighbours_by_index(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                         const NeighbourSink& sink);

/// The distance that the inverted index reports: summed from differences, in order of column.
double sparse_distance(const SparseRows& a, std::size_t row_a, const SparseRows& b,
                       std::size_t row_b, Norm norm);

/// By a k-d tree, for low dimensions.
void neighbours_by_tree(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                        const NeighbourSink& sink);

/// By measuring every distance.
void neighbours_by_scan(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                        const NeighbourSink& sink);

}  // namespace askbench
