#include "sim/math/quantized/interleaved_rows.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/quantized/interleaved_rows.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

void panel_products(std::span<const std::int16_t> panel, const std::int16_t* values,
                    std::size_t pitch, std::span<const std::uint32_t> listed,
                    InterleavedRows::Products* results) {
  const auto row = [&](std::size_t i) {
    return values + listed[std::min(i, listed.size() - 1)] * pitch;
  };
#if HWY_TARGET == HWY_SCALAR  // Its vectors cannot hold a pair.
  for (std::size_t i = 0; i < listed.size(); ++i) {
    results[i] = {};
    for (std::size_t j = 0; j < panel.size(); ++j)
      results[i][j / 2 % InterleavedRows::size] +=
          panel[j] * row(i)[j / InterleavedRows::size / 2 * 2 + j % 2];
  }
#else
  const std::size_t stride = panel.size() / InterleavedRows::size;
  constexpr Widest<std::int32_t> words;
  const hn::Repartition<std::int16_t, decltype(words)> halves;
  // Eight sums stay in registers: those of a group of rows, with each part of the panel.
  constexpr std::size_t lanes = hn::MaxLanes(words);
  constexpr std::size_t parts = InterleavedRows::size / lanes;
  constexpr std::size_t group = 8 / parts;
  constexpr std::size_t line = 32;
  for (std::size_t first = 0; first < listed.size(); first += group) {
    std::array<const std::int16_t*, group> starts;
    std::array<const std::int16_t*, group> later;
    for (std::size_t i = 0; i < group; ++i) {
      starts[i] = row(first + i);
      later[i] = row(first + i + 8);
      hwy::Prefetch(later[i] + stride);
    }
    std::array<hn::Vec<decltype(words)>, group * parts> even;
    even.fill(hn::Zero(words));
    auto odd = even;
    for (std::size_t begin = 0; begin < stride; begin += line) {
      for (const std::int16_t* start : later) hwy::Prefetch(start + begin);
      HWY_UNROLL(2)
      for (std::size_t j = begin; j < begin + line; j += 2) {
        HWY_UNROLL(8)
        for (std::size_t sum = 0; sum < even.size(); ++sum) {
          std::int32_t pair = 0;
          std::memcpy(&pair, starts[sum / parts] + j, sizeof pair);
          const auto factors =
              hn::Load(halves, &panel[j * InterleavedRows::size + sum % parts * 2 * lanes]);
          even[sum] = hn::ReorderWidenMulAccumulate(
              words, hn::BitCast(halves, hn::Set(words, pair)), factors, even[sum], odd[sum]);
        }
      }
    }
    HWY_UNROLL(8)
    for (std::size_t sum = 0; sum < even.size(); ++sum)
      hn::StoreU(hn::RearrangeToOddPlusEven(even[sum], odd[sum]), words,
                 &results[first + sum / parts][sum % parts * lanes]);
  }
#endif
}

std::size_t keep_near(const InterleavedRows& panel, const RoundedRows& rows, double slack,
                      const InterleavedRows::Reach& reach, std::span<std::uint32_t> listed,
                      InterleavedRows::Finds& finds) {
  const hn::CappedTag<double, 8> reals;
  const hn::Rebind<std::int32_t, decltype(reals)> words;
  InterleavedRows::Reach units;
  InterleavedRows::Reach squares;
  for (std::size_t lane = 0; lane < InterleavedRows::size; ++lane) {
    const Rounding& own = panel.rounding(lane);
    units[lane] = own.unit;
    squares[lane] = own.unit * own.unit * own.square;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const std::uint32_t row = listed[i];
    const Rounding& x = rows.rounding(row);
    std::uint32_t lanes = 0;
    for (std::size_t lane = 0; lane < InterleavedRows::size; lane += hn::Lanes(reals)) {
      const auto product = hn::PromoteTo(reals, hn::LoadU(words, &finds.products[i][lane]));
      const auto square =
          hn::MulAdd(product * hn::LoadU(reals, &units[lane]), hn::Set(reals, -2 * x.unit),
                     hn::LoadU(reals, &squares[lane]) + hn::Set(reals, x.unit * x.unit * x.square));
      const auto most = hn::LoadU(reals, &reach[lane]) + hn::Set(reals, slack);
      lanes |= static_cast<std::uint32_t>(bits_of(reals, square <= most * hn::Abs(most)) << lane);
    }
    if (lanes == 0) continue;
    listed[kept] = row;
    finds.lanes[kept] = lanes;
    finds.products[kept++] = finds.products[i];
  }
  return kept;
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(panel_products);
HWY_EXPORT(keep_near);

InterleavedRows::InterleavedRows(std::size_t stride) : values_(size * stride) {
  std::ranges::fill(values_.span(), 0);
}

InterleavedRows::InterleavedRows(const RoundedRows& rows, std::span<const std::uint32_t> listed)
    : InterleavedRows(rows.stride()) {
  for (std::size_t lane = 0; lane < listed.size(); ++lane) set(lane, rows, listed[lane]);
}

void InterleavedRows::set(std::size_t lane, const RoundedRows& rows, std::size_t row) {
  roundings_[lane] = rows.rounding(row);
  together_.length = std::hypot(together_.length, roundings_[lane].length);
  together_.error = std::hypot(together_.error, roundings_[lane].error);
  for (std::size_t j = 0; j < rows.stride(); j += 2)
    std::copy_n(&rows[row][j], 2, &values_.span()[j * size + 2 * lane]);
}

void InterleavedRows::products(std::span<const std::int16_t> values, std::size_t pitch,
                               std::span<const std::uint32_t> listed,
                               std::vector<Products>& products) const {
  // Rows are taken up to eight at a time.
  if (products.size() < listed.size() + 8) products.resize(listed.size() + 8);
  HWY_DYNAMIC_DISPATCH(panel_products)(values_.span(), values.data(), pitch, listed,
                                       products.data());
}

void InterleavedRows::keep_near(const RoundedRows& rows, double slack, const Reach& reach,
                                std::vector<std::uint32_t>& listed, Finds& finds) const {
  products(rows, listed, finds.products);
  finds.lanes.resize(finds.products.size());
  listed.resize(HWY_DYNAMIC_DISPATCH(keep_near)(*this, rows, slack, reach, listed, finds));
}

}  // namespace askbench
#endif
