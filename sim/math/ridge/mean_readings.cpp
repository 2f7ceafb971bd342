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

void mark_reaching(const Readings& projections, const Readings& residuals,
                   std::span<const float> widths, float linear, float quadratic, float threshold,
                   std::uint64_t* reaching, float* __restrict rests) {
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
      const auto rest =
          hn::MulAdd(width, hn::MulAdd(width, hn::Set(tag, quadratic), hn::Set(tag, linear)),
                     bound(residuals));
      const auto reaches = hn::Not(rest + bound(projections) < hn::Set(tag, threshold));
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

void bound_projections(const RoundedTheta theta, const double* units, const std::int32_t* products,
                       std::span<float> projections) {
  each<double>(projections.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto most =
        hn::MulAdd(hn::Set(tag, theta.projection_unit), load_widened(tag, products + i),
                   hn::Set(tag, theta.projection_error));
    store_above(tag, hn::LoadU(tag, units + i) * most, &projections[i]);
  });
}

void bound_residuals(const RoundedTheta theta, const RoundedBatch& rows, const float* projections,
                     const std::int32_t* products, std::span<float> residuals) {
  each<double>(residuals.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto times = [&](const auto& own, double factor)
                           HWY_ATTR { return hn::LoadU(tag, &own[i]) * hn::Set(tag, factor); };
    const auto product_error =
        times(rows.errors, theta.whole.length) + times(rows.lengths, theta.whole.error);
    const auto most = hn::MulAdd(times(rows.units, theta.whole.unit),
                                 load_widened(tag, products + i), product_error);
    const auto projection = load_widened(tag, projections + i);
    const auto excess = times(rows.projection_units, 2 * theta.projection_error) +
                        hn::MulAdd(hn::Set(tag, 2e-6), hn::Abs(projection), hn::Set(tag, 2e-36));
    // A projection that left the range of floats is no guide to its true value.
    const auto known = hn::Abs(projection) < hn::Set(tag, 1e36);
    store_above(tag, hn::IfThenElse(known, most - (projection - excess), hn::Set(tag, HUGE_VAL)),
                &residuals[i]);
  });
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(mark_reaching);
HWY_EXPORT(bound_projections);
HWY_EXPORT(bound_residuals);

void mark_reaching(const Readings& projections, const Readings& residuals,
                   std::span<const float> widths, Bonus bonus, float threshold,
                   std::span<std::uint64_t> reaching, std::span<float> rests) {
  HWY_DYNAMIC_DISPATCH(mark_reaching)(projections, residuals, widths, float_above(bonus.linear),
                                      float_above(bonus.quadratic), threshold, reaching.data(),
                                      rests.data());
}

void bound_projections(const RoundedTheta& theta, std::span<const double> projection_units,
                       std::span<const std::int32_t> products, std::span<float> projections) {
  HWY_DYNAMIC_DISPATCH(bound_projections)(theta, projection_units.data(), products.data(),
                                          projections);
}

void bound_residuals(const RoundedTheta& theta, const RoundedBatch& rows,
                     std::span<const float> projections, std::span<const std::int32_t> products,
                     std::span<float> residuals) {
  HWY_DYNAMIC_DISPATCH(bound_residuals)(theta, rows, projections.data(), products.data(),
                                        residuals);
}

}  // namespace askbench
#endif
