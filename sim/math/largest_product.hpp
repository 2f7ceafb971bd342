#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "sim/math/columns.hpp"

namespace askbench {

/// The open item with the largest score, or the first of several. One must be open.
std::uint32_t best_open(const auto& scores, std::span<const std::uint8_t> closed) {
  auto best = static_cast<std::uint32_t>(std::ranges::find(closed, 0) - closed.begin());
  auto top = scores[best];
  for (std::uint32_t item = best; item < closed.size(); ++item) {
    if (scores[item] > top && closed[item] == 0) {
      best = item;
      top = scores[item];
    }
  }
  return best;
}

/// Finds the row x of a pool with the largest <x, theta>, for one theta after another.
class LargestProduct {
 public:
  explicit LargestProduct(std::shared_ptr<const Matrix> pool);

  const Matrix& pool() const { return *pool_; }
  /// Ties go to the lowest id. One row must be open.
  std::uint32_t find(std::span<const double> theta, std::span<const std::uint8_t> closed);

 private:
  std::uint32_t by_row(std::span<const double> theta, std::span<const std::uint8_t> closed) const;

  std::shared_ptr<const Matrix> pool_;
  std::optional<Columns> columns_;
  AlignedReals products_;
};

}  // namespace askbench
