#include "sim/math/neighbours/neighbour_table.hpp"

#include <algorithm>
#include <mutex>

#include "sim/math/neighbours/shortlists.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {

NeighbourTable::NeighbourTable(const PointsSource& points, std::shared_ptr<const Matrix> queries,
                               const Request& request)
    : request_(request), size_(queries->rows()) {
  search(*points(), *queries);
  if (tied_.empty()) return;
  places_.assign(size_, no_place);
  for (std::uint32_t place = 0; place < tied_.size(); ++place) places_[tied_[place].query] = place;
  points_ = points();
  queries_ = std::move(queries);
}

void NeighbourTable::search(const Matrix& points, const Matrix& queries) {
  untied_ =
      blank_lists(size_, std::min(request_.count, points.rows() - (request_.first_query ? 1 : 0)));
  if (width() == 0) return;
  const Shortlists shortlists(points, queries, sought(), request_.norm);
  std::mutex mutex;
  shortlists.find([&](std::size_t query, std::span<const Neighbour> shortlist) {
    if (!shortlists.tied(shortlist)) return write(query, shortlist, untied_, query);
    TiedQuery entry{query, {shortlist.begin(), shortlist.end()}};
    const std::scoped_lock lock(mutex);
    tied_.push_back(std::move(entry));
  });
}

NeighbourTable::Lists NeighbourTable::blank_lists(std::size_t count, std::size_t width) const {
  return {width, Buffer<std::uint32_t>(count * width),
          Buffer<double>(request_.with_distances ? count * width : 0)};
}

// If copies of the query have crowded it out of its own nearest points, the last is dropped.
void NeighbourTable::write(std::size_t query, std::span<const Neighbour> nearest, Lists& lists,
                           std::size_t place) const {
  const std::size_t self = request_.first_query ? *request_.first_query + query : SIZE_MAX;
  const auto ids = lists.ids.span().subspan(place * lists.width, lists.width);
  const std::uint32_t first_id = request_.first_id;
  for (std::size_t from = 0, to = 0; to < ids.size(); ++from) {
    ids[to] = first_id + nearest[from].id;
    to += nearest[from].id == self ? 0 : 1;
  }
  if (request_.with_distances) {
    std::ranges::transform(nearest.last(lists.width),
                           lists.distances.span().subspan(place * lists.width).begin(),
                           &Neighbour::distance);
  }
}

TrialNeighbours::TrialNeighbours(const NeighbourTable& table, TieOrder ties)
    : table_(table), settled_(table.blank_lists(table.tied_.size(), table.width())) {
  if (table.tied_.empty()) return;
  const Shortlists shortlists(*table.points_, *table.queries_, table.sought(), table.request_.norm);
  const TieBreaker breaker(
      shortlists, [&](std::uint32_t row) { return ties.rank(table.request_.first_id + row); });
  for_each_block(table.tied_.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const auto& [query, shortlist] = table.tied_[place];
      table.write(query, breaker.settle(query, shortlist), settled_, place);
    }
  });
}

}  // namespace askbench
