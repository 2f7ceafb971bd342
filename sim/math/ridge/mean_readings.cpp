#include "sim/math/ridge/mean_readings.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/ridge/mean_readings.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

void mark_reaching(const Readings& heads, const Readings& tails, std::span<const float> widths,
                   float linear, float quadratic, float threshold, std::uint64_t* reaching,
                   float* __restrict rests) {
  for (std::size_t first = 0; first < widths.size(); first += 64) {
    std::uint64_t word = 0;
    const auto step = [&](auto tag, std::size_t place) HWY_ATTR {
      const hn::Rebind<std::int32_t, decltype(tag)> indices;
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const std::size_t i = first + place;
      const auto bound = [&](const Readings& part) HWY_ATTR {
        const auto slots = hn::PromoteTo(indices, hn::LoadU(bytes, &part.slot[i]));
        return hn::MulAdd(hn::GatherIndex(tag, part.drift.data(), slots),
                          hn::LoadU(tag, &part.lengths[i]), hn::LoadU(tag, &part.value[i]));
      };
      const auto width = hn::LoadU(tag, &widths[i]);
      const auto rest = hn::MulAdd(
          width, hn::MulAdd(width, hn::Set(tag, quadratic), hn::Set(tag, linear)), bound(tails));
      const auto reaches = hn::Not(rest + bound(heads) < hn::Set(tag, threshold));
      hn::StoreU(rest, tag, rests + i);
      word |= bits_of(tag, reaches) << place;
    };
    each<float>(std::min<std::size_t>(64, widths.size() - first), step);
    reaching[first / 64] = word;
  }
}

/// `float_above`, in each lane.
template <class Tag>
HWY_INLINE void store_above(Tag tag, hn::Vec<Tag> value, float* to) {
  const hn::Rebind<float, Tag> floats;
  const auto raised = value + hn::MulAdd(hn::Set(tag, 1e-6), hn::Abs(value), hn::Set(tag, 1e-36));
  const auto least = hn::Set(tag, -1e37);
  hn::StoreU(hn::DemoteTo(floats, hn::IfThenElse(raised < least, least, raised)), floats, to);
}

template <class Tag, class Narrow>
HWY_INLINE hn::Vec<Tag> load_widened(Tag tag, const Narrow* from) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Narrow, Tag>{}, from));
}

void bound_heads(const RoundedTheta theta, const double* units, const std::int32_t* products,
                 std::span<float> heads) {
  each<double>(heads.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto most = hn::MulAdd(hn::Set(tag, theta.head_unit), load_widened(tag, products + i),
                                 hn::Set(tag, theta.head_error));
    store_above(tag, hn::LoadU(tag, units + i) * most, &heads[i]);
  });
}

void bound_tails(const RoundedTheta theta, const RoundedBatch& rows, const float* heads,
                 const std::int32_t* products, std::span<float> tails) {
  each<double>(tails.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto times = [&](const auto& own, double factor)
                           HWY_ATTR { return hn::LoadU(tag, &own[i]) * hn::Set(tag, factor); };
    const auto product_error =
        times(rows.errors, theta.whole.length) + times(rows.lengths, theta.whole.error);
    const auto most = hn::MulAdd(times(rows.units, theta.whole.unit),
                                 load_widened(tag, products + i), product_error);
    const auto head = load_widened(tag, heads + i);
    const auto excess = times(rows.head_units, 2 * theta.head_error) +
                        hn::MulAdd(hn::Set(tag, 2e-6), hn::Abs(head), hn::Set(tag, 2e-36));
    // A head that left the range of floats is no guide to its true value.
    const auto known = hn::Abs(head) < hn::Set(tag, 1e36);
    store_above(tag, hn::IfThenElse(known, most - (head - excess), hn::Set(tag, HUGE_VAL)),
                &tails[i]);
  });
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(mark_reaching);
HWY_EXPORT(bound_heads);
HWY_EXPORT(bound_tails);

void mark_reaching(const Readings& heads, const Readings& tails, std::span<const float> widths,
                   Bonus bonus, float threshold, std::span<std::uint64_t> reaching,
                   std::span<float> rests) {
  HWY_DYNAMIC_DISPATCH(mark_reaching)(heads, tails, widths, float_above(bonus.linear),
                                      float_above(bonus.quadratic), threshold, reaching.data(),
                                      rests.data());
}

void bound_heads(const RoundedTheta& theta, std::span<const double> head_units,
                 std::span<const std::int32_t> products, std::span<float> heads) {
  HWY_DYNAMIC_DISPATCH(bound_heads)(theta, head_units.data(), products.data(), heads);
}

void bound_tails(const RoundedTheta& theta, const RoundedBatch& rows, std::span<const float> heads,
                 std::span<const std::int32_t> products, std::span<float> tails) {
  HWY_DYNAMIC_DISPATCH(bound_tails)(theta, rows, heads.data(), products.data(), tails);
}

}  // namespace askbench
#endif
