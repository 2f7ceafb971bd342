#pragma once

// Sets of small numbers, as the bits of 64-bit words.

#include <cstdint>
#include <span>

namespace askbench {

/// The words that hold this many bits, rounded up to a whole number of the widest vectors.
constexpr std::size_t words_for(std::size_t bits) { return (bits + 511) / 512 * 8; }

inline void set_bit(std::span<std::uint64_t> bits, std::size_t place) {
  bits[place / 64] |= std::uint64_t{1} << place % 64;
}

std::size_t count_bits(std::span<const std::uint64_t> bits);

/// `list_bits` may overwrite this many places past the end of its list.
constexpr std::size_t bits_overrun = 12;

/// Lists the places of the bits that are set, and returns how many there are.
std::size_t list_bits(std::span<const std::uint64_t> bits, std::span<std::uint32_t> places);

/// Adds to each column's count the listed rows that have its bit. A row of the table has a bit for
/// each count, and as many words as `words_for` gives.
void add_bit_rows(std::span<const std::uint64_t> table, std::span<const std::uint32_t> rows,
                  std::span<std::uint32_t> counts);

}  // namespace askbench
