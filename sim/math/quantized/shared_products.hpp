#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/quantized/interleaved_rows.hpp"

namespace askbench {

/// The whole-number products of a few rounded vectors with rows that are read once for them all.
class SharedProducts {
 public:
  /// The most rows in one call, chosen so that they stay in a core's own cache.
  static constexpr std::size_t most_rows = 256;

  /// The products of one vector with each row.
  using Column = std::array<std::int32_t, most_rows>;

  explicit SharedProducts(std::size_t stride) : panel_(stride) {}

  /// Adds a vector, which must outlive this. There is room for `InterleavedRows::size` of them.
  void add(const RoundedRows& vectors, std::size_t index);

  /// Writes a column for each vector. The rows are laid out as for `listed_products`.
  void multiply(std::span<const std::int16_t> values, std::size_t pitch,
                std::span<const std::uint32_t> rows, std::span<Column> columns) const;
  /// The same for consecutive rows of bytes, with no gaps between them.
  void multiply(std::span<const std::int8_t> values, std::size_t count,
                std::span<Column> columns) const;

 private:
  /// A panel costs as much however few of its lanes are filled.
  bool fills_panel() const { return vectors_.size() > 6; }

  std::vector<std::span<const std::int16_t>> vectors_;
  InterleavedRows panel_;
};

}  // namespace askbench
