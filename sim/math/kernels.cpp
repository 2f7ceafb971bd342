#include "sim/math/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

using Wide = Widest<double>;
using Narrow = hn::CappedTag<double, 1>;

/// Sums `term(tag, i, sum)` in four independent chains.
template <class Term>
HWY_INLINE double sum(std::size_t size, const Term& term) {
  const Wide wide;
  const std::size_t lanes = hn::Lanes(wide);
  auto a = hn::Zero(wide);
  auto b = a;
  auto c = a;
  auto d = a;
  std::size_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    a = term(wide, i, a);
    b = term(wide, i + lanes, b);
    c = term(wide, i + 2 * lanes, c);
    d = term(wide, i + 3 * lanes, d);
  }
  for (; i + lanes <= size; i += lanes) a = term(wide, i, a);
  auto rest = hn::Zero(Narrow{});
  for (; i < size; ++i) rest = term(Narrow{}, i, rest);
  return hn::GetLane(hn::SumOfLanes(wide, hn::Add(hn::Add(a, b), hn::Add(c, d)))) +
         hn::GetLane(rest);
}

std::int64_t target() { return HWY_TARGET; }

double dot(const double* a, const double* b, std::size_t size) {
  return sum(size, [=](auto tag, std::size_t i, auto total) HWY_ATTR {
    return hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), total);
  });
}

double squared_distance(const double* a, const double* b, std::size_t size) {
  return sum(size, [=](auto tag, std::size_t i, auto total) HWY_ATTR {
    const auto gap = hn::Sub(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
    return hn::MulAdd(gap, gap, total);
  });
}

double manhattan_distance(const double* a, const double* b, std::size_t size) {
  return sum(size, [=](auto tag, std::size_t i, auto total) HWY_ATTR {
    return hn::Add(hn::Abs(hn::Sub(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i))), total);
  });
}

Extent extent(const double* x, std::size_t size) {
  const Wide wide;
  const std::size_t lanes = hn::Lanes(wide);
  if (size < lanes) {
    Extent found{*x, *x};
    for (const double value : std::span(x, size))
      found = {std::min(found.low, value), std::max(found.high, value)};
    return found;
  }
  auto low = hn::LoadU(wide, x + size - lanes);  // It may overlap the others.
  auto high = low;
  for (std::size_t i = 0; i + lanes < size; i += lanes) {
    low = hn::Min(low, hn::LoadU(wide, x + i));
    high = hn::Max(high, hn::LoadU(wide, x + i));
  }
  return {hn::GetLane(hn::MinOfLanes(wide, low)), hn::GetLane(hn::MaxOfLanes(wide, high))};
}

std::size_t count_below(const double* x, std::size_t size, double cut) {
  std::size_t count = 0;
  each<double>(size, [&](auto tag, std::size_t i) HWY_ATTR {
    count += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, x + i), hn::Set(tag, cut)));
  });
  return count;
}

void add_scaled(double factor, const double* x, double* y, std::size_t size) {
  each<double>(size, [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, x + i), hn::LoadU(tag, y + i)), tag,
               y + i);
  });
}

double dot_and_add_scaled(const double* a, const double* b, double factor, const double* x,
                          double* y, std::size_t size) {
  return sum(size, [=](auto tag, std::size_t i, auto total) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, x + i), hn::LoadU(tag, y + i)), tag,
               y + i);
    return hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), total);
  });
}

std::size_t add_and_list_positive(std::span<double> x, const double* y, double shift,
                                  std::uint32_t* places) {
  std::size_t count = 0;
  each<double>(x.size(), [&](auto tag, std::size_t i) HWY_ATTR {
    const auto sum = hn::LoadU(tag, &x[i]) + (hn::LoadU(tag, y + i) - hn::Set(tag, shift));
    hn::StoreU(sum, tag, &x[i]);
    for (std::uint64_t rest = bits_of(tag, sum > hn::Zero(tag)); rest != 0; rest &= rest - 1)
      places[count++] = static_cast<std::uint32_t>(i + std::countr_zero(rest));
  });
  return count;
}

void divide(double* x, double divisor, std::size_t size) {
  each<double>(size, [=](auto tag, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Div(hn::LoadU(tag, x + i), hn::Set(tag, divisor)), tag, x + i);
  });
}

void rotate(double cosine, double sine, double* a, double* b, std::size_t size) {
  each<double>(size, [=](auto tag, std::size_t i) HWY_ATTR {
    const auto c = hn::Set(tag, cosine);
    const auto s = hn::Set(tag, sine);
    const auto first = hn::LoadU(tag, a + i);
    const auto second = hn::LoadU(tag, b + i);
    hn::StoreU(hn::MulAdd(s, second, hn::Mul(c, first)), tag, a + i);
    hn::StoreU(hn::NegMulAdd(s, first, hn::Mul(c, second)), tag, b + i);
  });
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(target);
HWY_EXPORT(dot);
HWY_EXPORT(squared_distance);
HWY_EXPORT(manhattan_distance);
HWY_EXPORT(extent);
HWY_EXPORT(count_below);
HWY_EXPORT(add_scaled);
HWY_EXPORT(dot_and_add_scaled);
HWY_EXPORT(add_and_list_positive);
HWY_EXPORT(divide);
HWY_EXPORT(rotate);

std::string_view vector_target() { return hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)()); }

bool limit_vector_target(std::string_view name) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (hwy::TargetName(target) != name) continue;
    hwy::DisableTargets(target - 1);  // The better ones have the lower bits.
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return true;
  }
  return false;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a.data(), b.data(), a.size());
}

double squared_distance(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(squared_distance)(a.data(), b.data(), a.size());
}

double manhattan_distance(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(manhattan_distance)(a.data(), b.data(), a.size());
}

Extent extent(std::span<const double> x) {
  return HWY_DYNAMIC_DISPATCH(extent)(x.data(), x.size());
}

double largest_magnitude(std::span<const double> x) {
  const Extent found = x.empty() ? Extent{} : extent(x);
  return std::max(std::abs(found.low), std::abs(found.high));
}

std::size_t count_below(std::span<const double> x, double cut) {
  return HWY_DYNAMIC_DISPATCH(count_below)(x.data(), x.size(), cut);
}

double length(std::span<const double> x) {
  const double square = dot(x, x);
  if (square > 1e-280 && square < 1e280) return std::sqrt(square);
  const double largest = largest_magnitude(x);
  if (largest == 0) return 0;
  std::vector<double> scaled(x.begin(), x.end());
  divide(scaled, largest);
  return largest * std::sqrt(dot(scaled, scaled));
}

void add_scaled(double factor, std::span<const double> x, std::span<double> y) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(factor, x.data(), y.data(), x.size());
}

double dot_and_add_scaled(std::span<const double> a, std::span<const double> b, double factor,
                          std::span<const double> x, std::span<double> y) {
  return HWY_DYNAMIC_DISPATCH(dot_and_add_scaled)(a.data(), b.data(), factor, x.data(), y.data(),
                                                  a.size());
}

std::size_t add_and_list_positive(std::span<double> x, std::span<const double> y, double shift,
                                  std::span<std::uint32_t> places) {
  return HWY_DYNAMIC_DISPATCH(add_and_list_positive)(x, y.data(), shift, places.data());
}

void divide(std::span<double> x, double divisor) {
  HWY_DYNAMIC_DISPATCH(divide)(x.data(), divisor, x.size());
}

void rotate(double cosine, double sine, std::span<double> a, std::span<double> b) {
  HWY_DYNAMIC_DISPATCH(rotate)(cosine, sine, a.data(), b.data(), a.size());
}

}  // namespace askbench
#endif
