#include "sim/math/quantized/listed_products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/quantized/listed_products.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
// A longer vector would overrun a row.
using Words = hn::CappedTag<std::int32_t, 16>;
using Halves = hn::CappedTag<std::int16_t, 32>;

HWY_INLINE auto load(const std::int16_t* values) { return hn::Load(Halves{}, values); }
HWY_INLINE auto load(const std::int8_t* values) {
  return hn::PromoteTo(Halves{}, hn::Load(hn::Rebind<std::int8_t, Halves>{}, values));
}

template <class Value, std::size_t known_stride>
void products(const Value* values, std::size_t pitch, std::span<const std::uint32_t> rows,
              std::span<const std::int16_t> other, std::int32_t* results) {
  const std::size_t stride = known_stride > 0 ? known_stride : other.size();
  // Listed rows are scattered, so the hardware cannot guess the next ones.
  const std::size_t ahead = 2 + 8192 / (64 + stride * sizeof(Value));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Value* row = values + rows[i] * pitch;
    const Value* next = values + rows[std::min(i + ahead, rows.size() - 1)] * pitch;
    auto even = hn::Zero(Words{});
    auto odd = even;
    for (std::size_t j = 0; j < stride; j += hn::Lanes(Halves{})) {
      if (j * sizeof(Value) % 64 == 0) hwy::Prefetch(next + j);
      even = hn::ReorderWidenMulAccumulate(Words{}, load(row + j), load(&other[j]), even, odd);
    }
    hwy::Prefetch(next + std::max<std::size_t>(pitch, 1) - 1);
    results[i] = hn::GetLane(hn::SumOfLanes(Words{}, hn::Add(even, odd)));
  }
}

void half_products(const std::int16_t* values, std::size_t pitch,
                   std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                   std::int32_t* results) {
  products<std::int16_t, 0>(values, pitch, rows, other, results);
}

void byte_products(const std::int8_t* values, std::size_t pitch,
                   std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                   std::int32_t* results) {
  // The usual length of a projection, at which the loop's own cost would show.
  (other.size() == 128 ? products<std::int8_t, 128> : products<std::int8_t, 0>)(values, pitch, rows,
                                                                                other, results);
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(half_products);
HWY_EXPORT(byte_products);

void listed_products(std::span<const std::int16_t> values, std::size_t pitch,
                     std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                     std::span<std::int32_t> products) {
  HWY_DYNAMIC_DISPATCH(half_products)(values.data(), pitch, rows, other, products.data());
}

void listed_products(std::span<const std::int8_t> values, std::size_t pitch,
                     std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                     std::span<std::int32_t> products) {
  HWY_DYNAMIC_DISPATCH(byte_products)(values.data(), pitch, rows, other, products.data());
}

}  // namespace askbench
#endif
