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

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(count_common_bits);

void count_common_bits(std::span<const std::uint64_t> set, std::span<const std::uint64_t> masks,
                       std::span<std::uint32_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_common_bits)(set.data(), set.size(), masks.data(), counts);
}

}  // namespace askbench
#endif
