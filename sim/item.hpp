#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace askbench {

/// A row of a pool or of a target sample, or a thing to be ordered.
using Item = std::uint32_t;

/// 0, 1, ..., count - 1
inline std::vector<Item> first_items(std::size_t count) {
  std::vector<Item> items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

}  // namespace askbench
