// What the vector loops have in common. Highway reads this once for each of its targets.
#if defined(ASKBENCH_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ASKBENCH_LANES
#undef ASKBENCH_LANES
#else
#define ASKBENCH_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A vector of at most 64 bytes.
template <class T>
using Widest = hn::CappedTag<T, 64 / sizeof(T)>;

/// Calls `step(tag, i)` on whole vectors and then on the single values that remain.
template <class T, class Step>
HWY_INLINE void each(std::size_t size, const Step& step) {
  const Widest<T> wide;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= size; i += hn::Lanes(wide)) step(wide, i);
  for (; i < size; ++i) step(hn::CappedTag<T, 1>{}, i);
}

/// A bit for each of at most 16 lanes.
template <class Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0] | std::uint64_t{bytes[1]} << 8U;
}

}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
