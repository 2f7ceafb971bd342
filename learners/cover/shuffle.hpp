#pragma once

#include <array>
#include <span>

#include "sim/item.hpp"
#include "sim/random.hpp"

namespace askbench {

/// A uniform shuffle that takes four choices from each random word, by Lemire's rejection rule for
/// the product of their ranges (Brackett-Rozinsky and Lemire, 2024).
inline void shuffle_quickly(std::span<Item> items, Random& random) {
  constexpr std::size_t batch = 4;
  constexpr std::size_t longest = std::size_t{1} << 15U;
  if (items.size() > longest) {
    random.sample_to_front(items, items.size() - longest);
    items = items.last(longest);
  }
  while (items.size() > batch) {
    std::array<std::size_t, batch> choices{};
    std::uint64_t rest = random();
    std::uint64_t outcomes = 1;
    for (std::size_t i = 0; i < batch; ++i) {
      const __uint128_t product = __uint128_t{rest} * (items.size() - i);
      choices[i] = static_cast<std::size_t>(product >> 64U);
      rest = static_cast<std::uint64_t>(product);
      outcomes *= items.size() - i;
    }
    if (rest < outcomes && rest < -outcomes % outcomes) continue;
    for (std::size_t i = 0; i < batch; ++i) std::swap(items[i], items[i + choices[i]]);
    items = items.subspan(batch);
  }
  random.shuffle(items);
}

}  // namespace askbench
