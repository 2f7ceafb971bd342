#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/quantized/rounded_rows.hpp"

namespace askbench {

/// Sixteen rounded rows, interleaved so that one pass over another row gives its product with each.
/// That needs fewer loads than sixteen separate products, and no sums across lanes. Such a group is
/// called a panel, and each row's place in it a lane.
class InterleavedRows {
 public:
  static constexpr std::size_t size = 16;
  using Products = std::array<std::int32_t, size>;

  /// A distance for each lane.
  using Reach = std::array<double, size>;

  struct Finds {
    std::vector<Products> products;
    std::vector<std::uint32_t> lanes;  ///< For each kept row, a bit for each lane that it is near.
  };

  /// A reach that nothing is within.
  static Reach no_reach() {
    Reach reach;
    reach.fill(-HUGE_VAL);
    return reach;
  }

  /// Zeros in every lane.
  explicit InterleavedRows(std::size_t stride);
  /// The listed rows, in the first lanes.
  InterleavedRows(const RoundedRows& rows, std::span<const std::uint32_t> listed);

  /// Fills a lane that is empty.
  void set(std::size_t lane, const RoundedRows& rows, std::size_t row);
  const Rounding& rounding(std::size_t lane) const { return roundings_[lane]; }
  /// The `length` and `error` of all its rows, as one long vector.
  const Rounding& together() const { return together_; }

  /// The whole-number products with each listed row of equally wide rows.
  void products(const RoundedRows& rows, std::span<const std::uint32_t> listed,
                std::vector<Products>& products) const {
    this->products(rows.values(), rows.pitch(), listed, products);
  }
  /// The same for any rows that start `pitch` apart.
  void products(std::span<const std::int16_t> values, std::size_t pitch,
                std::span<const std::uint32_t> listed, std::vector<Products>& products) const;
  /// Keeps the listed rows whose rounded distance from some lane is at most that lane's reach plus
  /// `slack`, and writes their products and near lanes to `finds`.
  void keep_near(const RoundedRows& rows, double slack, const Reach& reach,
                 std::vector<std::uint32_t>& listed, Finds& finds) const;

 private:
  Buffer<std::int16_t> values_;  ///< For each pair of columns, that pair of each lane.
  std::array<Rounding, size> roundings_;
  Rounding together_;
};

}  // namespace askbench
