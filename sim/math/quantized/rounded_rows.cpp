#include "sim/math/quantized/rounded_rows.hpp"

#include <algorithm>
#include <cmath>

#include "sim/math/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/quantized/rounded_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Rounds `factor * x`, and returns the sum of the squared rounding errors.
double round_scaled(const double* x, double factor, std::int16_t* rounded, std::size_t size) {
  const auto step = [=](auto tag, std::size_t i, auto total) HWY_ATTR {
    const hn::Rebind<std::int32_t, decltype(tag)> words;
    const hn::Rebind<std::int16_t, decltype(tag)> halves;
    const auto scaled = hn::Mul(hn::LoadU(tag, x + i), hn::Set(tag, factor));
    const auto whole = hn::Round(scaled);
    hn::StoreU(hn::DemoteTo(halves, hn::DemoteTo(words, whole)), halves, rounded + i);
    const auto miss = hn::Sub(scaled, whole);
    return hn::MulAdd(miss, miss, total);
  };
  const hn::ScalableTag<double> wide;
  const hn::CappedTag<double, 1> narrow;
  auto total = hn::Zero(wide);
  auto rest = hn::Zero(narrow);
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= size; i += hn::Lanes(wide)) total = step(wide, i, total);
  for (; i < size; ++i) rest = step(narrow, i, rest);
  return hn::GetLane(hn::SumOfLanes(wide, total)) + hn::GetLane(rest);
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(round_scaled);

RoundedRows::RoundedRows(std::size_t rows, std::size_t columns)
    : stride_(round_up(columns, 32)), values_(rows * pitch()) {}

void RoundedRows::set(std::size_t row, std::span<const double> x) {
  // Rounding adds at most sqrt(most_columns) / 2 = 1024 to a length of 45,000, and 46,024 squared
  // is below 2^31. By Cauchy-Schwarz, so is every product and every partial sum of one.
  const double size = length(x);
  const double unit = std::max(size / 45000, largest_magnitude(x) / 32000);
  const auto rounded = values_.span().subspan(row * pitch(), stride_);
  const auto keep = [&](const Rounding& how) {
    std::memcpy(rounded.data() + stride_, &how, sizeof how);
  };
  if (unit < 1e-300) {
    std::ranges::fill(rounded, 0);
    keep({.unit = 0, .length = size, .error = size});
    return;
  }
  const double squared_misses =
      HWY_DYNAMIC_DISPATCH(round_scaled)(x.data(), 1 / unit, rounded.data(), x.size());
  std::ranges::fill(rounded.subspan(x.size()), 0);
  const double error = unit * std::sqrt(squared_misses) + 1e-6 * size;
  const auto self = static_cast<std::uint32_t>(row);
  std::int32_t square = 0;
  products({&self, 1}, rounded, {&square, 1});
  keep({.unit = unit, .length = size + error, .error = error, .square = 1.0 * square});
}

}  // namespace askbench
#endif
