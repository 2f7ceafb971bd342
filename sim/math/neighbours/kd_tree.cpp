#include "sim/math/neighbours/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "sim/math/kernels.hpp"

namespace askbench {

KdTree::KdTree(const Matrix& matrix, std::size_t leaf_size)
    : columns_(matrix.columns()),
      leaf_size_(leaf_size),
      values_(matrix.rows() * columns_),
      ids_(matrix.rows()) {
  std::vector<double> x(columns_);
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read(row, x);
    for (std::size_t j = 0; j < columns_; ++j) values_.span()[j * matrix.rows() + row] = x[j];
  }
  std::iota(ids_.span().begin(), ids_.span().end(), 0);
  nodes_.reserve(4 * matrix.rows() / leaf_size);
  boxes_.reserve(2 * columns_ * nodes_.capacity());
  grow(0, static_cast<std::uint32_t>(matrix.rows()));
}

void KdTree::grow(std::uint32_t begin, std::uint32_t end) {
  const std::size_t node = nodes_.size();
  const auto own = ids_.span().subspan(begin, end - begin);
  std::size_t side = 0;
  Extent longest;
  for (std::size_t j = 0; j < columns_; ++j) {
    const Extent next = extent({column(j) + begin, own.size()});
    boxes_.push_back(next.low);
    boxes_.push_back(next.high);
    if (next.width() > longest.width()) std::tie(side, longest) = std::pair(j, next);
  }
  nodes_.push_back({begin, end});
  if (own.size() <= leaf_size_) return;
  if (longest.width() == 0) {
    std::ranges::sort(own);
    return;
  }
  const double cut = std::midpoint(longest.low, longest.high);
  const std::uint32_t middle = partition(begin, end, side, cut > longest.low ? cut : longest.high);
  grow(begin, middle);
  nodes_[node].second = static_cast<std::uint32_t>(nodes_.size());
  grow(middle, end);
}

/// Moves the rows below the cut to the front, and returns where the rest begin. Misplaced rows are
/// listed before they are swapped, which takes no branch that depends on the data.
std::uint32_t KdTree::partition(std::uint32_t begin, std::uint32_t end, std::size_t side,
                                double cut) {
  constexpr std::uint32_t batch = 256;
  const double* const keys = column(side);
  const auto middle =
      begin + static_cast<std::uint32_t>(count_below({keys + begin, keys + end}, cut));
  std::array<std::uint32_t, batch> early;
  std::array<std::uint32_t, batch> late;
  for (std::uint32_t front = begin, back = middle; front < middle;) {
    std::size_t count = 0;
    for (const std::uint32_t stop = std::min(front + batch, middle); front < stop; ++front) {
      early[count] = front;
      count += keys[front] < cut ? 0 : 1;
    }
    for (std::size_t found = 0; found < count; ++back) {
      late[found] = back;
      found += keys[back] < cut ? 1 : 0;
    }
    const auto exchange = [&](auto* values) {
      for (std::size_t i = 0; i < count; ++i) std::swap(values[early[i]], values[late[i]]);
    };
    exchange(ids_.span().data());
    for (std::size_t j = 0; j < columns_; ++j) exchange(&values_.span()[j * ids().size()]);
  }
  return middle;
}

}  // namespace askbench
