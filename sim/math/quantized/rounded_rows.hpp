#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

#include "sim/math/buffer.hpp"
#include "sim/math/quantized/listed_products.hpp"

namespace askbench {

/// A float that is at least `value`, with room for the rounding of a few float sums of such terms.
inline float float_above(double value) {
  return static_cast<float>(std::max(value + 1e-6 * std::abs(value) + 1e-36, -1e37));
}

/// How a vector x was rounded to whole numbers q.
struct Rounding {
  double unit = 0;    ///< x is about unit * q.
  double length = 0;  ///< At least |x|, and at least |unit * q|.
  double error = 0;   ///< At least |x - unit * q|, with room for double-precision arithmetic.
  double square = 0;  ///< <q, q>
};

/// |x.unit * q_x - y.unit * q_y|, from <q_x, q_y>. It is within x.error + y.error of |x - y|.
inline double rounded_distance(const Rounding& x, const Rounding& y, std::int32_t product) {
  const double unit = std::max({x.unit, y.unit, 1e-300});
  const double a = x.unit / unit;
  const double b = y.unit / unit;
  return unit * std::sqrt(std::max(0.0, a * a * x.square + b * b * y.square - 2 * a * b * product));
}

/// At least |<x, y> - x.unit * y.unit * <q_x, q_y>|: about 0.0004 |x| |y| in 784 dimensions.
inline double product_error(const Rounding& x, const Rounding& y) {
  return x.error * y.length + x.length * y.error;
}

/// Vectors rounded to 16 bits. Each is scaled so that the product of any two fits 32 bits, which
/// makes that product exact, and so the same on every CPU, with a proven distance from the truth.
class RoundedRows {
 public:
  /// The widest row for which products are sure to fit.
  static constexpr std::size_t most_columns = std::size_t{1} << 22U;

  /// Every row must be set before it is read.
  RoundedRows(std::size_t rows, std::size_t columns);

  std::size_t size() const { return values_.span().size() / pitch(); }
  /// The columns, padded with zeros to a multiple of 32.
  std::size_t stride() const { return stride_; }
  /// Rounds `x` into a row. Different rows may be set at once.
  void set(std::size_t row, std::span<const double> x);

  Rounding rounding(std::size_t row) const {
    Rounding stored;
    std::memcpy(static_cast<void*>(&stored), (*this)[row].data() + stride_, sizeof stored);
    return stored;
  }
  std::span<const std::int16_t> operator[](std::size_t row) const {
    return values_.span().subspan(row * pitch(), stride_);
  }

  /// The whole-number product of each listed row with `other`, a row of equally wide rows.
  void products(std::span<const std::uint32_t> rows, std::span<const std::int16_t> other,
                std::span<std::int32_t> products) const {
    listed_products(values_.span(), pitch(), rows, other, products);
  }

  std::span<const std::int16_t> values() const { return values_.span(); }
  /// Each row is followed by a cache line that holds its rounding, and is fetched with it.
  std::size_t pitch() const { return stride_ + 32; }

 private:
  std::size_t stride_;
  Buffer<std::int16_t> values_;
};

}  // namespace askbench
