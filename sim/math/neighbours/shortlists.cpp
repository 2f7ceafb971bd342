#include "sim/math/neighbours/shortlists.hpp"

#include <algorithm>

#include "sim/item.hpp"
#include "sim/math/neighbours/kd_tree.hpp"

namespace askbench {
namespace {

/// `often` says whether there are enough queries to pay for an index.
SearchMethod fastest_method(const Matrix& points, const Matrix& queries, bool often, Norm norm) {
  if (points.columns() <= most_tree_columns)
    return points.rows() > 64 && often ? neighbours_by_tree : neighbours_by_scan;
  if (points.sparse() != nullptr && queries.sparse() != nullptr) return neighbours_by_index;
  return often && norm == Norm::euclidean && points.rows() >= 100 ? neighbours_by_sketch
                                                                  : neighbours_by_scan;
}

}  // namespace

Shortlists::Shortlists(const Matrix& points, const Matrix& queries, std::size_t count, Norm norm,
                       Searches searches)
    : points_(points),
      queries_(queries),
      copies_(Copies::of(points)),
      wanted_{std::min(count, points.rows()), 2 * count + 64, norm},
      method_(fastest_method(copies_ != nullptr ? copies_->distinct() : points, queries,
                             searches == Searches::many || queries.rows() > 64, norm)) {}

void Shortlists::find(const NeighbourSink& sink) const {
  if (wanted_.count == 0) return;
  if (copies_ == nullptr) return method_(points_, queries_, wanted_, sink);
  const Matrix& distinct = copies_->distinct();
  method_(distinct, queries_,
          {std::min(wanted_.count, distinct.rows()), wanted_.spare, wanted_.norm},
          [&](std::size_t query, std::span<const Neighbour> groups) {
            std::vector shortlist(groups.begin(), groups.end());
            for (Neighbour& each : shortlist) each.id = copies_->original(each.id);
            sink(query, shortlist);
          });
}

bool Shortlists::tied(std::span<const Neighbour> shortlist) const {
  const auto has_copies = [&](const Neighbour& each) {
    return copies_->equal_to(each.id).size() > 1;
  };
  return std::ranges::adjacent_find(shortlist, {}, &Neighbour::distance) != shortlist.end() ||
         (copies_ != nullptr && std::ranges::any_of(shortlist, has_copies));
}

std::vector<Neighbour> TieBreaker::settle(std::size_t query,
                                          std::span<const Neighbour> shortlist) const {
  const std::size_t count = search_.wanted_.count;
  const bool cut_off = shortlist.size() == count + search_.wanted_.spare;
  std::vector<Neighbour> nearest;
  nearest.reserve(count);
  Rows tied;
  for (auto next = shortlist.begin(); next != shortlist.end() && nearest.size() < count;) {
    const double gap = next->distance;
    const std::size_t room = count - nearest.size();
    tied.clear();
    for (; next != shortlist.end() && next->distance == gap; ++next)
      std::ranges::copy(contenders(next->id), std::back_inserter(tied));
    if (cut_off && next == shortlist.end()) {
      tied = first_at_distance(query, gap, room);
    } else if (tied.size() > 1) {
      tied = first_ranked(tied, room);
    }
    for (const std::uint32_t row : tied) nearest.push_back({gap, row});
  }
  return nearest;
}

/// The `count` rows of least rank, in order.
TieBreaker::Rows TieBreaker::first_ranked(std::span<const std::uint32_t> rows,
                                          std::size_t count) const {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> ranked;
  ranked.reserve(rows.size());
  for (const std::uint32_t row : rows) ranked.emplace_back(rank_(row), row);
  Rows first(std::min(count, rows.size()));
  const auto last = ranked.begin() + std::ssize(first);
  std::nth_element(ranked.begin(), last, ranked.end());
  std::sort(ranked.begin(), last);
  std::transform(ranked.begin(), last, first.begin(), [](const auto& each) { return each.second; });
  return first;
}

/// Those of a shortlisted row's copies that could be among a query's nearest.
std::span<const std::uint32_t> TieBreaker::contenders(const std::uint32_t& row) const {
  if (search_.copies_ == nullptr) return {&row, 1};
  const auto copies = search_.copies_->equal_to(row);
  if (copies.size() <= search_.wanted_.count) return copies;
  const std::scoped_lock lock(mutex_);
  Rows& first = first_copies_[row];
  if (first.empty()) first = first_ranked(copies, search_.wanted_.count);
  return first;
}

/// Tries the points in order of rank. The more of them lie at this distance, the sooner it ends.
TieBreaker::Rows TieBreaker::first_at_distance(std::size_t query, double gap,
                                               std::size_t count) const {
  const Matrix& points = search_.points_;
  const Matrix& queries = search_.queries_;
  if (const std::scoped_lock lock(mutex_); all_ranked_.empty())
    all_ranked_ = first_ranked(first_items(points.rows()), points.rows());
  const Norm norm = search_.wanted_.norm;
  const bool sparse = search_.method_ == neighbours_by_index;
  const std::vector<double> asked = sparse ? std::vector<double>() : queries.row(query);
  std::vector<double> point(asked.size());
  const auto distance_to = [&](std::uint32_t row) {
    if (sparse) return sparse_distance(*points.sparse(), row, *queries.sparse(), query, norm);
    points.read(row, point);
    return distance(point, asked, norm);
  };
  Rows found;
  for (auto row = all_ranked_.begin(); row != all_ranked_.end() && found.size() < count; ++row) {
    if (distance_to(*row) == gap) found.push_back(*row);
  }
  return found;
}

}  // namespace askbench
