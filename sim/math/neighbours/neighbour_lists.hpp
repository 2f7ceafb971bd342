#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/math/neighbours/neighbours.hpp"

namespace askbench {

/// For each of some queries, the nearest of all the points that it has been shown so far.
class NeighbourLists {
 public:
  /// Gives a point's id from its row. Ids must rise with rows.
  using Naming = std::function<std::uint32_t(std::uint32_t row)>;

  NeighbourLists(std::size_t queries, std::size_t count)
      : count_(count), sizes_(queries), lists_(queries * count) {}

  std::size_t size() const { return sizes_.size(); }
  /// Nearest first.
  std::span<const Neighbour> operator[](std::size_t query) const {
    return std::span(lists_).subspan(query * count_, sizes_[query]);
  }

  /// Shows `points` to the queries from `first` on, which are the rows of `queries`.
  void show(const Matrix& points, const Naming& id_of, const Matrix& queries, Norm norm,
            std::size_t first = 0);
  /// Different queries may be offered neighbours at once. Returns whether it is kept.
  bool offer(std::size_t query, Neighbour neighbour);

 private:
  std::size_t count_;
  std::vector<std::uint32_t> sizes_;
  std::vector<Neighbour> lists_;
};

/// Rows from `begin` to before `end`, as a view.
std::shared_ptr<const Matrix> row_range(const std::shared_ptr<const Matrix>& matrix,
                                        std::size_t begin, std::size_t end);

/// Shows each row of a matrix the `window` rows before it, with `first_id` added to their ids.
void show_earlier_rows(const std::shared_ptr<const Matrix>& matrix, std::uint32_t first_id,
                       std::size_t window, Norm norm, NeighbourLists& lists);

}  // namespace askbench
