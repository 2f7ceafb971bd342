#pragma once

// A search has a costly step that no order of ties affects, which trials can therefore share, and a
// cheap step that settles the ties.

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/math/neighbours/copies.hpp"
#include "sim/math/neighbours/search_methods.hpp"

namespace askbench {

/// Finds each query's shortlist: the points that could be among its `count` nearest under some
/// order of ties, nearest first. One point may stand for all its copies, and a shortlist is cut
/// off where very many tie for its last place.
class Shortlists {
 public:
  /// Whether these points will be searched again, which pays for an index however few the queries.
  enum class Searches : std::uint8_t { one, many };

  /// The matrices must outlive this.
  Shortlists(const Matrix& points, const Matrix& queries, std::size_t count, Norm norm,
             Searches searches = Searches::one);

  void find(const NeighbourSink& sink) const;

  /// Whether the order of ties matters. If not, the shortlist is the query's nearest points.
  bool tied(std::span<const Neighbour> shortlist) const;

 private:
  friend class TieBreaker;

  const Matrix& points_;
  const Matrix& queries_;
  const Copies* copies_;  ///< Null if each point stands only for itself.
  Wanted wanted_;
  SearchMethod method_;
};

/// Turns shortlists into nearest points under one order of ties. Thread-safe.
class TieBreaker {
 public:
  /// The shortlists must outlive this.
  TieBreaker(const Shortlists& shortlists, RowRank rank)
      : search_(shortlists), rank_(std::move(rank)) {}

  std::vector<Neighbour> settle(std::size_t query, std::span<const Neighbour> shortlist) const;

 private:
  using Rows = std::vector<std::uint32_t>;

  Rows first_ranked(std::span<const std::uint32_t> rows, std::size_t count) const;
  std::span<const std::uint32_t> contenders(const std::uint32_t& row) const;
  Rows first_at_distance(std::size_t query, double gap, std::size_t count) const;

  const Shortlists& search_;
  RowRank rank_;
  mutable std::mutex mutex_;
  /// The first-ranked copies of each point that has many, found when they are first needed.
  mutable std::unordered_map<std::uint32_t, Rows> first_copies_;
  mutable Rows all_ranked_;  ///< Every row in order of rank, likewise.
};

}  // namespace askbench
