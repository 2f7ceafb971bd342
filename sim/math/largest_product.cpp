#include "sim/math/largest_product.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/math/kernels.hpp"
#include "sim/math/quantized/sketch.hpp"
#include "sim/math/ridge/best_row.hpp"
#include "sim/math/ridge/linear_scores.hpp"

namespace askbench {
namespace {

/// Keeps the rows whose 16-bit product with theta could be the largest.
void screen(const RoundedRows& rows, std::span<const double> theta,
            std::vector<std::uint32_t>& items) {
  RoundedRows rounded(1, theta.size());
  rounded.set(0, theta);
  std::vector<std::int32_t> products(items.size());
  rows.products(items, rounded[0], products);
  const auto bound = [&](std::size_t i, double side) {
    const Rounding& x = rows.rounding(items[i]);
    return x.unit * rounded.rounding(0).unit * products[i] +
           side * product_error(x, rounded.rounding(0));
  };
  double bar = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < items.size(); ++i) bar = std::max(bar, bound(i, -1));
  std::vector<std::uint32_t> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!(bound(i, 1) < bar)) kept.push_back(items[i]);
  }
  items = std::move(kept);
}

}  // namespace

LargestProduct::LargestProduct(std::shared_ptr<const Matrix> pool, TieOrder ties)
    : pool_(std::move(pool)), ties_(ties) {
  if (Columns::suit(*pool_)) products_.resize(columns_.emplace(*pool_).height());
}

std::uint32_t LargestProduct::find(std::span<const double> theta,
                                   std::span<const std::uint8_t> closed) {
  if (!std::isfinite(length(theta))) overflowed();
  if (!columns_) return by_row(theta, closed);
  std::ranges::fill(products_, 0);
  for (std::size_t j = 0; j < theta.size(); ++j) add_scaled(theta[j], (*columns_)[j], products_);
  BestRow best(ties_, 0);
  for (std::uint32_t item = 0; item < closed.size(); ++item) {
    if (closed[item] == 0) best.offer(item, products_[item]);
  }
  return best.winner();
}

std::uint32_t LargestProduct::by_row(std::span<const double> theta,
                                     std::span<const std::uint8_t> closed) const {
  std::vector<std::uint32_t> items;
  items.reserve(pool_->rows());
  for (std::uint32_t item = 0; item < pool_->rows(); ++item) {
    if (closed[item] == 0) items.push_back(item);
  }
  const SparseRows* sparse = pool_->sparse();
  if (sparse == nullptr && !is_small(*pool_)) screen(sketch_of(*pool_).sketch.whole, theta, items);
  std::vector<double> x(sparse == nullptr ? pool_->columns() : 0);
  BestRow best(ties_, 0);
  for (const std::uint32_t item : items) {
    if (sparse == nullptr) pool_->read(item, x);
    best.offer(item, sparse != nullptr ? sparse->dot(item, theta) : dot(x, theta));
  }
  return best.winner();
}

}  // namespace askbench
