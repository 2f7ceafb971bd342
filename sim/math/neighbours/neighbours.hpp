#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "sim/math/matrix.hpp"
#include "sim/ties.hpp"

namespace askbench {

/// Euclidean distances are kept squared.
enum class Norm : std::uint8_t { euclidean, manhattan };

/// What a difference in one column adds to a distance.
inline double distance_term(double gap, Norm norm) {
  return norm == Norm::euclidean ? gap * gap : std::abs(gap);
}

/// The distance between dense rows, to the bit as every search finds it.
double distance(std::span<const double> a, std::span<const double> b, Norm norm);

struct Neighbour {
  double distance = 0;
  std::uint32_t id = 0;

  friend auto operator<=>(const Neighbour&, const Neighbour&) = default;
};

/// Orders neighbours by distance, and then by a trial's order of ties. As that order is total, the
/// nearest 7 are always a prefix of the nearest 21.
struct NearerFirst {
  TieOrder ties;

  bool operator()(const Neighbour& a, const Neighbour& b) const {
    return a.distance != b.distance ? a.distance < b.distance : ties.before(a.id, b.id);
  }
};

/// Receives a query's row and its neighbours, nearest first. Called from several threads at once.
using NeighbourSink = std::function<void(std::size_t query, std::span<const Neighbour> nearest)>;

/// Of rows at equal distance, the one with the least rank comes first. No two have the same.
using RowRank = std::function<std::uint64_t(std::uint32_t row)>;

/// Finds, exactly, the `count` rows of `points` nearest to each row of `queries`, or all of them if
/// there are fewer. Any index that this builds stays with `points`.
void nearest_neighbours(const Matrix& points, const Matrix& queries, std::size_t count,
                        const NeighbourSink& sink, Norm norm = Norm::euclidean,
                        const RowRank& rank = std::identity{});

/// The `count` rows of a pool nearest to one of its own, by Euclidean distance. It builds an index
/// that stays with the pool, as more such calls are expected.
std::vector<Neighbour> neighbours_of_row(const std::shared_ptr<const Matrix>& pool,
                                         std::uint32_t row, std::size_t count, TieOrder ties);

/// How far a row lies from a boundary between classes, from 0 to 1: by how much those of its ten
/// nearest others that are `alike` outnumber the rest, as a share of them all.
double local_margin(const std::shared_ptr<const Matrix>& pool, std::uint32_t row,
                    const std::function<bool(std::uint32_t)>& alike, TieOrder ties);

}  // namespace askbench
