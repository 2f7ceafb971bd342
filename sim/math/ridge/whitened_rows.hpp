#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sim/math/buffer.hpp"
#include "sim/math/ridge/linear_scores.hpp"

namespace askbench {

/// Further plays of the item last updated: a row whose product with it is z gains step * z in mean
/// and loses shrink * z^2 in squared width.
struct Pending {
  double step = 0;
  double shrink = 0;
};

struct Ranking {
  std::uint32_t leader = std::numeric_limits<std::uint32_t>::max();
  double top = 0;  ///< NaN if any score is.
  double runner_up = 0;
  double largest_product = 0;
  double largest_width = 0;
};

/// Whitened rows and their means, stored by column so that a vector holds several rows.
class WhitenedRows {
 public:
  WhitenedRows(std::size_t rows, std::size_t columns);

  void set(std::size_t row, std::span<const double> values);

  /// Takes in `count` plays of a row, whose rewards together exceeded its mean by `surprise`.
  void update(std::size_t row, double count, double surprise);
  /// Ranks the rows that are not closed by mean + bonus(width).
  Ranking rank(const Pending& pending, Bonus bonus, std::span<const std::uint8_t> closed);
  /// The first in the tie order of the rows whose score in the last ranking was at least `bar`.
  std::uint32_t first_reaching(double bar, TieOrder ties) const;

  double mean(std::size_t row) const { return line(means)[row]; }
  double squared_width(std::size_t row) const { return line(squared_widths)[row]; }
  Prediction predict(std::size_t row, const Pending& pending) const {
    const double z = line(products)[row];
    return {mean(row) + pending.step * z,
            std::sqrt(std::max(0.0, squared_width(row) - pending.shrink * z * z))};
  }

  /// The lines of storage, each with a value for every row. The columns follow the named ones.
  /// A barrier is taken off a row's score, and is infinite if the row is closed and otherwise 0.
  enum Line : std::uint8_t { means, squared_widths, products, barriers, scores, first_column };

 private:
  const double* line(std::size_t index) const { return &lines_.span()[index * stride_]; }
  double* line(std::size_t index) { return &lines_.span()[index * stride_]; }

  std::size_t stride_;
  std::vector<double> played_;
  std::vector<std::uint8_t> closed_;
  Buffer<double> lines_;
};

}  // namespace askbench
