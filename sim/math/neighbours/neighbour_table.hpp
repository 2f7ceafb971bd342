#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/math/buffer.hpp"
#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

/// The nearest points of each of many queries, searched for once and shared by all trials. Where
/// points tie it keeps a shortlist, which each trial settles in its `TrialNeighbours`.
class NeighbourTable {
 public:
  struct Request {
    std::size_t count = 0;
    Norm norm = Norm::euclidean;
    std::uint32_t first_id = 0;  ///< A point's id is its row plus this.
    /// If the queries are among the points, the first one's row. None is its own neighbour.
    std::optional<std::uint32_t> first_query{};
    bool with_distances = false;
  };

  using PointsSource = std::function<std::shared_ptr<const Matrix>()>;

  /// It asks for the points once to search them, and again if it must keep them to settle ties. So
  /// if they are a new view each time, the index of the search is freed.
  NeighbourTable(const PointsSource& points, std::shared_ptr<const Matrix> queries,
                 const Request& request);

  std::size_t size() const { return size_; }
  /// How many neighbours each query has: as many as were requested, or all the points.
  std::size_t width() const { return untied_.width; }
  /// Whether a query's neighbours, or their order, may differ between trials.
  bool tied(std::size_t query) const { return !places_.empty() && places_[query] != no_place; }

 private:
  friend class TrialNeighbours;

  static constexpr std::uint32_t no_place = UINT32_MAX;

  /// Lists of equal length, one after another.
  struct Lists {
    std::size_t width;
    Buffer<std::uint32_t> ids;
    Buffer<double> distances;
  };

  struct TiedQuery {
    std::size_t query;
    std::vector<Neighbour> shortlist;
  };

  /// How many points a search must find, as one of them may be the query itself.
  std::size_t sought() const { return width() + (request_.first_query ? 1 : 0); }
  void search(const Matrix& points, const Matrix& queries);
  Lists blank_lists(std::size_t count, std::size_t width) const;
  void write(std::size_t query, std::span<const Neighbour> nearest, Lists& lists,
             std::size_t place) const;

  Request request_;
  std::size_t size_;
  /// It has a place for every query, but those of tied queries are left blank.
  Lists untied_ = blank_lists(0, 0);
  std::vector<TiedQuery> tied_;
  std::vector<std::uint32_t> places_;  ///< Each query's in `tied_`; empty if none is tied.
  // These two are kept only if a query is tied.
  std::shared_ptr<const Matrix> points_;
  std::shared_ptr<const Matrix> queries_;
};

/// A table's neighbours under one trial's order of ties. Only the tied queries cost anything.
class TrialNeighbours {
 public:
  /// The table must outlive this.
  TrialNeighbours(const NeighbourTable& table, TieOrder ties);

  std::size_t size() const { return table_.size(); }
  std::size_t width() const { return table_.width(); }
  /// The ids of a query's neighbours, nearest first.
  std::span<const std::uint32_t> operator[](std::size_t query) const {
    return lists_of(query).ids.span().subspan(start_of(query), width());
  }
  /// Their distances, if those were requested.
  std::span<const double> distances(std::size_t query) const {
    return lists_of(query).distances.span().subspan(start_of(query), width());
  }
  Neighbour at(std::size_t query, std::size_t rank) const {
    return {distances(query)[rank], (*this)[query][rank]};
  }

 private:
  const NeighbourTable::Lists& lists_of(std::size_t query) const {
    return table_.tied(query) ? settled_ : table_.untied_;
  }
  std::size_t start_of(std::size_t query) const {
    return width() * (table_.tied(query) ? table_.places_[query] : query);
  }

  const NeighbourTable& table_;
  NeighbourTable::Lists settled_;
};

}  // namespace askbench
