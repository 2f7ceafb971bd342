#include "sim/math/bits.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/bits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

using Words = Widest<std::uint64_t>;
constexpr std::size_t lanes = hn::MaxLanes(Words{});

std::size_t count_bits(std::span<const std::uint64_t> words) {
  std::size_t count = 0;
  for (const std::uint64_t word : words) count += hwy::PopCount(word);
  return count;
}

std::size_t list_bits(std::span<const std::uint64_t> words, std::uint32_t* places) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::uint64_t bits = words[i];
    std::uint32_t* next = places + count;
    count += hwy::PopCount(bits);
    // Many at a time, so that the CPU seldom guesses wrong when to stop.
    while (bits != 0) {
      HWY_UNROLL(12)
      for (std::size_t step = 0; step < bits_overrun; ++step, bits &= bits - 1)
        *next++ = static_cast<std::uint32_t>(64 * i + std::countr_zero(bits));
    }
  }
  return count;
}

/// Adds one vector of each of at most 255 rows. Bits are summed in nibbles, and those in bytes.
HWY_INLINE void add_strip(const std::uint64_t* table, std::size_t pitch,
                          std::span<const std::uint32_t> rows, std::uint32_t* counts) {
  const auto ones = hn::Set(Words{}, 0x1111'1111'1111'1111);
  const auto low = hn::Set(Words{}, 0x0f0f'0f0f'0f0f'0f0f);
  std::array<hn::Vec<Words>, 8> bytes;  // For each bit of a byte.
  bytes.fill(hn::Zero(Words{}));
  for (std::size_t first = 0; first < rows.size(); first += 15) {
    std::array<hn::Vec<Words>, 4> nibbles;
    nibbles.fill(hn::Zero(Words{}));
    for (std::size_t i = first; i < std::min(first + 15, rows.size()); ++i) {
      auto bits = hn::LoadU(Words{}, table + rows[i] * pitch);
      for (auto& sum : nibbles) {
        sum += hn::And(bits, ones);
        bits = hn::ShiftRight<1>(bits);
      }
    }
    for (std::size_t bit = 0; bit < nibbles.size(); ++bit) {
      bytes[bit] += hn::And(nibbles[bit], low);
      bytes[bit + 4] += hn::And(hn::ShiftRight<4>(nibbles[bit]), low);
    }
  }
  const auto sums = std::bit_cast<std::array<std::array<std::uint8_t, 8 * lanes>, 8>>(bytes);
  static_assert(std::endian::native == std::endian::little);
  for (std::size_t byte = 0; byte < 8 * lanes; ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit) counts[8 * byte + bit] += sums[bit][byte];
  }
}

void add_bit_rows(const std::uint64_t* table, std::span<const std::uint32_t> rows,
                  std::span<std::uint32_t> counts) {
  constexpr std::size_t batch = 255;
  const std::size_t pitch = counts.size() / 64;
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    const auto some = rows.subspan(first, std::min(batch, rows.size() - first));
    for (std::size_t word = 0; word < pitch; word += lanes)
      add_strip(table + word, pitch, some, &counts[64 * word]);
  }
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(count_bits);
HWY_EXPORT(list_bits);
HWY_EXPORT(add_bit_rows);

std::size_t count_bits(std::span<const std::uint64_t> bits) {
  return HWY_DYNAMIC_DISPATCH(count_bits)(bits);
}

std::size_t list_bits(std::span<const std::uint64_t> bits, std::span<std::uint32_t> places) {
  return HWY_DYNAMIC_DISPATCH(list_bits)(bits, places.data());
}

void add_bit_rows(std::span<const std::uint64_t> table, std::span<const std::uint32_t> rows,
                  std::span<std::uint32_t> counts) {
  HWY_DYNAMIC_DISPATCH(add_bit_rows)(table.data(), rows, counts);
}

}  // namespace askbench
#endif
