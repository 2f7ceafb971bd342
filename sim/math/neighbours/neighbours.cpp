#include "sim/math/neighbours/neighbours.hpp"

#include "sim/math/kernels.hpp"
#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/shortlists.hpp"

namespace askbench {
namespace {

void find_and_settle(const Shortlists& shortlists, const RowRank& rank, const NeighbourSink& sink) {
  const TieBreaker breaker(shortlists, rank);
  shortlists.find([&](std::size_t query, std::span<const Neighbour> shortlist) {
    if (shortlists.tied(shortlist)) {
      sink(query, breaker.settle(query, shortlist));
    } else {
      sink(query, shortlist);
    }
  });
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
                        const NeighbourSink& sink, Norm norm, const RowRank& rank) {
  find_and_settle(Shortlists(points, queries, count, norm), rank, sink);
}

std::vector<Neighbour> neighbours_of_row(const std::shared_ptr<const Matrix>& pool,
                                         std::uint32_t row, std::size_t count, TieOrder ties) {
  const auto query = select_rows(pool, {row});
  std::vector<Neighbour> found;
  find_and_settle(
      Shortlists(*pool, *query, count, Norm::euclidean, Shortlists::Searches::many),
      [ties](std::uint32_t id) { return ties.rank(id); },
      [&](std::size_t, std::span<const Neighbour> nearest) {
        found.assign(nearest.begin(), nearest.end());
      });
  return found;
}

double local_margin(const std::shared_ptr<const Matrix>& pool, std::uint32_t row,
                    const std::function<bool(std::uint32_t)>& alike, TieOrder ties) {
  double lead = 0;
  double others = 0;
  for (const Neighbour& each : neighbours_of_row(pool, row, 11, ties)) {
    if (each.id == row || others == 10) continue;
    lead += alike(each.id) ? 1 : -1;
    others += 1;
  }
  return others == 0 ? 1 : std::max(0.0, lead / others);
}

}  // namespace askbench
