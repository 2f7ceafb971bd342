#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "sim/math/columns.hpp"
#include "sim/ties.hpp"

namespace askbench {

/// The open item with the largest score, and of several the first in the tie order. One must be
/// open.
std::uint32_t best_open(const auto& scores, std::span<const std::uint8_t> closed,
                        TieOrder ties = {}) {
  auto best = static_cast<std::uint32_t>(std::ranges::find(closed, 0) - closed.begin());
  auto top = scores[best];
  for (std::uint32_t item = best; item < closed.size(); ++item) {
    if (scores[item] >= top && closed[item] == 0 &&
        (scores[item] > top || ties.before(item, best))) {
      best = item;
      top = scores[item];
    }
  }
  return best;
}

/// Finds the row x of a pool with the largest <x, theta>, for one theta after another.
class LargestProduct {
 public:
  /// A learner passes its `Briefing::ties`, so that the order of the rows decides nothing.
  explicit LargestProduct(std::shared_ptr<const Matrix> pool, TieOrder ties = {});

  const Matrix& pool() const { return *pool_; }
  /// Products that are equal to within rounding tie. One row must be open.
  std::uint32_t find(std::span<const double> theta, std::span<const std::uint8_t> closed);

 private:
  std::uint32_t by_row(std::span<const double> theta, std::span<const std::uint8_t> closed) const;

  std::shared_ptr<const Matrix> pool_;
  TieOrder ties_;
  std::optional<Columns> columns_;
  AlignedReals products_;
};

}  // namespace askbench
