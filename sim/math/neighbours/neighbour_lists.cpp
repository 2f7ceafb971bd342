#include "sim/math/neighbours/neighbour_lists.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace askbench {
namespace {

/// Shows the rows of one range to those of another, wherever the first lies within the window
/// before the second. A pair of ranges that does so throughout is one neighbour search; any other
/// is halved.
class EarlierRows {
 public:
  struct Range {
    std::size_t begin;
    std::size_t end;

    std::size_t size() const { return end - begin; }
    std::array<Range, 2> halves() const {
      return {{{begin, begin + size() / 2}, {begin + size() / 2, end}}};
    }
  };

  const std::shared_ptr<const Matrix>& matrix;
  const NeighbourLists::Naming& id_of;
  std::size_t window;
  Norm norm;
  NeighbourLists& lists;

  void show(Range points, Range queries) const {
    if (points.size() == 0 || queries.size() == 0 || points.begin + 1 >= queries.end) return;
    if (queries.begin >= points.end && queries.begin - (points.end - 1) > window) return;
    if (points.end <= queries.begin && queries.end - 1 - points.begin <= window) {
      const auto first = static_cast<std::uint32_t>(points.begin);
      lists.show(
          *row_range(matrix, points.begin, points.end),
          [&](std::uint32_t row) { return id_of(first + row); },
          *row_range(matrix, queries.begin, queries.end), norm, queries.begin);
    } else if (std::max(points.size(), queries.size()) <= 64) {
      show_pairwise(points, queries);
    } else {
      for (const Range some : queries.halves()) {
        for (const Range others : points.halves()) show(others, some);
      }
    }
  }

 private:
  void show_pairwise(Range points, Range queries) const {
    nearest_neighbours(
        *row_range(matrix, points.begin, points.end),
        *row_range(matrix, queries.begin, queries.end), points.size(),
        [&](std::size_t place, std::span<const Neighbour> all) {
          const std::size_t query = queries.begin + place;
          for (const Neighbour& each : all) {
            const std::size_t row = points.begin + each.id;
            if (row < query && query - row <= window)
              lists.offer(query, {each.distance, id_of(static_cast<std::uint32_t>(row))});
          }
        },
        norm);
  }
};

}  // namespace

bool NeighbourLists::offer(std::size_t query, Neighbour neighbour) {
  Neighbour* const list = lists_.data() + query * count_;
  std::size_t place = sizes_[query];
  if (place < count_) {
    ++sizes_[query];
  } else if (place > 0 && nearer_(neighbour, list[place - 1])) {
    --place;
  } else {
    return false;
  }
  for (; place > 0 && nearer_(neighbour, list[place - 1]); --place) list[place] = list[place - 1];
  list[place] = neighbour;
  return true;
}

void NeighbourLists::offer(std::size_t query, const TrialNeighbours& found, std::size_t row) {
  for (std::size_t rank = 0; rank < found.width(); ++rank) offer(query, found.at(row, rank));
}

void NeighbourLists::show(const Matrix& points, const Naming& id_of, const Matrix& queries,
                          Norm norm, std::size_t first) {
  if (points.rows() == 0 || count_ == 0) return;
  nearest_neighbours(
      points, queries, count_,
      [&](std::size_t query, std::span<const Neighbour> nearest) {
        for (const Neighbour& each : nearest) {
          if (!offer(first + query, {each.distance, id_of(each.id)})) break;
        }
      },
      norm, [&](std::uint32_t row) { return nearer_.ties.rank(id_of(row)); });
}

std::shared_ptr<const Matrix> row_range(const std::shared_ptr<const Matrix>& matrix,
                                        std::size_t begin, std::size_t end) {
  std::vector<std::uint32_t> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  return select_rows(matrix, std::move(rows));
}

void show_earlier_rows(const std::shared_ptr<const Matrix>& matrix,
                       const NeighbourLists::Naming& id_of, std::size_t window, Norm norm,
                       NeighbourLists& lists) {
  const EarlierRows::Range all{0, matrix->rows()};
  EarlierRows{matrix, id_of, window, norm, lists}.show(all, all);
}

}  // namespace askbench
