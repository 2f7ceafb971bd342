#include "sim/math/ridge/width_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// A row that is more panels behind than this is cheaper to score exactly. They fit in 32 MB.
std::size_t panels_kept(std::size_t columns) {
  return std::max<std::size_t>(
      4, std::min(8 * columns, (std::size_t{1} << 24U) / columns) / InterleavedRows::size);
}

}  // namespace

WidthBounds::WidthBounds(const RoundedRows& rows, std::size_t columns, double ridge)
    : rows_(rows),
      ridge_(ridge),
      latest_(1, columns),
      most_panels_(panels_kept(columns)),
      states_(rows.size()),
      widths_(rows.size()) {
  for (std::uint32_t item = 0; item < rows.size(); ++item) {
    reset(item, rows.rounding(item).length * rows.rounding(item).length / ridge);
  }
}

void WidthBounds::shrink(std::span<const double> u) {
  if (shrinks_ % InterleavedRows::size == 0) panels_.emplace_back(latest_.stride());
  if (panels_.size() > most_panels_) {
    panels_.pop_front();
    ++dropped_;
  }
  latest_.set(0, u);
  panels_.back().set(shrinks_++ % InterleavedRows::size, latest_, 0);
}

void WidthBounds::grow(std::span<const double> u) {
  latest_.set(0, u);
  const Rounding rounded = latest_.rounding(0);
  for_each_block(rows_.size(), 256, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> items(end - begin);
    std::iota(items.begin(), items.end(), begin);
    std::vector<std::int32_t> products(items.size());
    rows_.products(items, latest_[0], products);
    for (const std::uint32_t item : items) {
      const Rounding& x = rows_.rounding(item);
      const double most =
          std::abs(x.unit * rounded.unit * products[item - begin]) + product_error(x, rounded);
      states_[item].square += most * most;
      widths_[item] = float_above(std::sqrt(states_[item].square));
    }
  });
}

std::size_t WidthBounds::next_panel(std::uint32_t item) const {
  return std::max(states_[item].taken / InterleavedRows::size, dropped_);
}

void WidthBounds::catch_up(std::span<const std::uint32_t> items) {
  listed_.clear();
  std::ranges::copy_if(items, std::back_inserter(listed_),
                       [&](std::uint32_t item) { return states_[item].taken < shrinks_; });
  if (listed_.empty()) return;
  std::ranges::sort(listed_, {}, [&](std::uint32_t item) { return states_[item].taken; });
  std::size_t joined = 0;
  for (std::size_t panel = next_panel(listed_[0]); panel < dropped_ + panels_.size(); ++panel) {
    while (joined < listed_.size() && next_panel(listed_[joined]) <= panel) ++joined;
    take(panel, std::span(listed_).first(joined));
  }
}

void WidthBounds::advance(std::span<const std::uint32_t> items) {
  constexpr std::size_t first_panels = 3;
  std::array<std::vector<std::uint32_t>, first_panels> lists;
  const std::size_t full = std::min(first_panels, shrinks_ / InterleavedRows::size);
  for (const std::uint32_t item : items) {
    if (next_panel(item) < full) lists[next_panel(item)].push_back(item);
  }
  for (std::size_t panel = dropped_; panel < full; ++panel) take(panel, lists[panel]);
}

void WidthBounds::take(std::size_t panel, std::span<const std::uint32_t> items) {
  const InterleavedRows& vectors = panels_[panel - dropped_];
  const std::size_t begin = panel * InterleavedRows::size;
  const std::size_t end = std::min(begin + InterleavedRows::size, shrinks_);
  const Rounding& all = vectors.together();
  vectors.products(rows_, items, products_);
  for (std::size_t i = 0; i < items.size(); ++i) {
    State& state = states_[items[i]];
    const Rounding& x = rows_.rounding(items[i]);
    double squares = 0;
    for (std::size_t lane = std::max(state.taken, begin) - begin; lane < end - begin; ++lane) {
      const double product = vectors.rounding(lane).unit * products_[i][lane];
      squares += product * product;
    }
    // The products, as a vector, are within this error of the true ones.
    const double least = std::max(0.0, x.unit * std::sqrt(squares) - product_error(x, all));
    state = {state.square - least * least, end};
    widths_[items[i]] = float_above(std::sqrt(state.square));
  }
}

void WidthBounds::reset(std::uint32_t item, double squared_width) {
  // The margin covers the rounding of an exact width, which in dual form is a difference of terms
  // as large as the initial one.
  const double length = rows_.rounding(item).length;
  states_[item] = {squared_width * (1 + 1e-6) + 1e-13 * length * length / ridge_, shrinks_};
  widths_[item] = float_above(std::sqrt(states_[item].square));
}

}  // namespace askbench
