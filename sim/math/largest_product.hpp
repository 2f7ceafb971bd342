#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "sim/math/columns.hpp"

namespace askbench {

/// Finds the row x of a pool with the largest <x, theta>, for one theta after another.
class LargestProduct {
 public:
  explicit LargestProduct(std::shared_ptr<const Matrix> pool);

  const Matrix& pool() const { return *pool_; }
  /// Ties go to the lowest id. One row must be open.
  std::uint32_t find(std::span<const double> theta, std::span<const std::uint8_t> closed);

 private:
  std::uint32_t by_column(Columns& columns, std::span<const double> theta,
                          std::span<const std::uint8_t> closed);
  std::uint32_t by_row(std::span<const double> theta, std::span<const std::uint8_t> closed) const;

  std::shared_ptr<const Matrix> pool_;
  std::optional<Columns> columns_;
  AlignedReals products_;
};

}  // namespace askbench
