#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/math/neighbours/neighbour_table.hpp"

namespace askbench {

/// For each of some queries, the nearest of all the points that it has been shown so far.
class NeighbourLists {
 public:
  /// Gives a point's id from its row.
  using Naming = std::function<std::uint32_t(std::uint32_t row)>;

  NeighbourLists(std::size_t queries, std::size_t count, TieOrder ties)
      : count_(count), nearer_{ties}, sizes_(queries), lists_(queries * count) {}

  std::size_t size() const { return sizes_.size(); }
  /// Nearest first.
  std::span<const Neighbour> operator[](std::size_t query) const {
    return std::span(lists_).subspan(query * count_, sizes_[query]);
  }

  /// Shows `points` to the queries from `first` on, which are the rows of `queries`.
  void show(const Matrix& points, const Naming& id_of, const Matrix& queries, Norm norm,
            std::size_t first = 0);
  /// Returns whether the neighbour is kept. Different queries may be offered neighbours at once.
  bool offer(std::size_t query, Neighbour neighbour);
  /// Offers a query the neighbours that another search found for it as its query `row`.
  void offer(std::size_t query, const TrialNeighbours& found, std::size_t row);

 private:
  std::size_t count_;
  NearerFirst nearer_;
  std::vector<std::uint32_t> sizes_;
  std::vector<Neighbour> lists_;
};

/// Rows from `begin` to before `end`, as a view.
std::shared_ptr<const Matrix> row_range(const std::shared_ptr<const Matrix>& matrix,
                                        std::size_t begin, std::size_t end);

/// Shows each row of a matrix the `window` rows before it.
void show_earlier_rows(const std::shared_ptr<const Matrix>& matrix,
                       const NeighbourLists::Naming& id_of, std::size_t window, Norm norm,
                       NeighbourLists& lists);

}  // namespace askbench
