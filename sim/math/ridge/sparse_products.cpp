#include "sim/math/ridge/sparse_products.hpp"

#include <algorithm>
#include <bit>

#include "sim/math/buffer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/math/ridge/sparse_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/math/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {
namespace {

/// `factors` holds `width` values for each column, as `products` does for each row.
template <std::size_t width>
void multiply_by(const SparseRows& rows, std::size_t begin, std::size_t end, const double* factors,
                 double* products) {
  constexpr hn::CappedTag<double, std::min<std::size_t>(width, 8)> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  for (std::size_t row = begin; row < end; ++row, products += width) {
    std::array<hn::Vec<decltype(tag)>, width / lanes> sums;
    sums.fill(hn::Zero(tag));
    for (std::size_t i = rows.starts[row]; i < rows.starts[row + 1]; ++i) {
      const auto value = hn::Set(tag, rows.values[i]);
      HWY_UNROLL(16)
      for (std::size_t part = 0; part < sums.size(); ++part)
        sums[part] += value * hn::Load(tag, factors + rows.columns[i] * width + part * lanes);
    }
    HWY_UNROLL(16)
    for (std::size_t part = 0; part < sums.size(); ++part)
      hn::Store(sums[part], tag, products + part * lanes);
  }
}

void multiply(std::size_t width, const SparseRows& rows, std::size_t begin, std::size_t end,
              const double* factors, double* products) {
  constexpr std::array ways{multiply_by<1>, multiply_by<2>,  multiply_by<4>,
                            multiply_by<8>, multiply_by<16>, multiply_by<32>};
  ways.at(std::countr_zero(width))(rows, begin, end, factors, products);
}

}  // namespace
}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askbench {

HWY_EXPORT(multiply);

void sparse_products(const SparseRows& rows, std::span<const std::span<const double>> vectors,
                     const std::function<void(std::size_t, const ProductBlock&)>& take) {
  constexpr std::size_t block = 96;
  const std::size_t width = std::bit_ceil(vectors.size());
  const std::size_t columns = vectors.front().size();
  Buffer<double> factors(columns * width);
  for (std::size_t begin = 0; begin < columns; begin += block) {
    for (std::size_t lane = 0; lane < width; ++lane) {
      const auto vector = vectors[std::min(lane, vectors.size() - 1)];
      for (std::size_t j = begin; j < std::min(begin + block, columns); ++j)
        factors.span()[j * width + lane] = vector[j];
    }
  }
  Buffer<double> products(block * width);
  for (std::size_t begin = 0; begin < rows.size(); begin += block) {
    const std::size_t end = std::min(begin + block, rows.size());
    HWY_DYNAMIC_DISPATCH(multiply)(width, rows, begin, end, factors.span().data(),
                                   products.span().data());
    take(begin, {products.span().data(), end - begin, width});
  }
}

}  // namespace askbench
#endif
