#include "oracles/cover/row_masks.hpp"

#include <bit>
#include <numeric>

#include "sim/math/bits.hpp"

namespace askbench {

RowMasks::RowMasks(std::span<const std::uint64_t> masks, std::size_t words, std::size_t rows)
    : masks_(masks.size() / words), holders_(count_bits(masks)), starts_(rows + 1) {
  // It takes 64 rows at a time, so that their lists stay in the cache.
  const auto for_each_mark = [&](const auto& visit) {
    for (std::size_t word = 0; word < words; ++word) {
      for (auto mask = static_cast<std::uint32_t>(masks_); mask-- > 0;) {
        for (std::uint64_t bits = masks[mask * words + word]; bits != 0; bits &= bits - 1)
          visit(64 * word + static_cast<std::size_t>(std::countr_zero(bits)), mask);
      }
    }
  };
  for_each_mark([&](std::size_t row, std::uint32_t /*mask*/) { ++starts_[row]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for_each_mark([&](std::size_t row, std::uint32_t mask) { holders_[--starts_[row]] = mask; });

  const std::size_t row_words = words_for(masks_);
  if (2 * holders_.size() <= rows * row_words) return;
  bits_.resize(rows * row_words);
  for (std::size_t row = 0; row < rows; ++row) {
    for (const std::uint32_t mask : of(row))
      set_bit(std::span(bits_).subspan(row * row_words), mask);
  }
}

std::vector<std::uint32_t> RowMasks::count(std::span<const std::uint64_t> set) const {
  std::vector<std::uint32_t> rows(count_bits(set) + bits_overrun);
  rows.resize(list_bits(set, rows));
  std::vector<std::uint32_t> counts(64 * words_for(masks_));
  if (bits_.empty()) {
    for (const std::uint32_t row : rows) {
      for (const std::uint32_t mask : of(row)) ++counts[mask];
    }
  } else {
    add_bit_rows(bits_, rows, counts);
  }
  counts.resize(masks_);
  return counts;
}

}  // namespace askbench
