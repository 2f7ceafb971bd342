#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace askbench {

/// For each row, the masks that hold it. A mask is a bit set of rows.
class RowMasks {
 public:
  RowMasks() = default;
  /// The masks lie one after another, each `words` words long.
  RowMasks(std::span<const std::uint64_t> masks, std::size_t words, std::size_t rows);

  /// The masks that hold a row, in rising order.
  std::span<const std::uint32_t> of(std::size_t row) const {
    return std::span(holders_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  /// How many of a set of rows each mask holds.
  std::vector<std::uint32_t> count(std::span<const std::uint64_t> set) const;

 private:
  std::size_t masks_ = 0;
  std::vector<std::uint32_t> holders_;
  std::vector<std::size_t> starts_;
  /// Each row's masks again, as a bit set. Empty unless that is quicker to count than the lists.
  std::vector<std::uint64_t> bits_;
};

}  // namespace askbench
