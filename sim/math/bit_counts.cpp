#include <bit>

#include "sim/math/kernels.hpp"

// Only this loop gains from the later AVX-512 sets, which count bits in one instruction.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/bit_counts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void count_common_bits(const std::uint64_t* set, std::size_t words, const std::uint64_t* masks,
                       std::span<std::uint32_t> counts) {
  const hn::ScalableTag<std::uint64_t> tag;
  for (std::uint32_t& count : counts) {
    auto totals = hn::Zero(tag);
    std::size_t i = 0;
    for (; i + hn::Lanes(tag) <= words; i += hn::Lanes(tag)) {
      totals = hn::Add(
          totals, hn::PopulationCount(hn::And(hn::LoadU(tag, set + i), hn::LoadU(tag, masks + i))));
    }
    count = static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(tag, totals)));
    for (; i < words; ++i) count += static_cast<std::uint32_t>(hwy::PopCount(set[i] & masks[i]));
    masks += words;
  }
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

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(count_common_bits);
HWY_EXPORT(list_bits);

std::size_t list_bits(std::span<const std::uint64_t> bits, std::span<std::uint32_t> places) {
  return HWY_DYNAMIC_DISPATCH(list_bits)(bits, places.data());
}

void count_common_bits(std::span<const std::uint64_t> set, std::span<const std::uint64_t> masks,
                       std::span<std::uint32_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_common_bits)(set.data(), set.size(), masks.data(), counts);
}

}  // namespace askbench
#endif
