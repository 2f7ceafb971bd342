#pragma once

// The forms in which `Ridge` holds V = ridge I + X'X, with X the observed rows.

#include <memory>
#include <span>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/random.hpp"

namespace askbench {

/// A row x starts with the squared width |x|^2 / ridge, which its first observation takes below 1.
/// Methods that get there by subtraction lose digits, and are not used where it starts above this.
constexpr double worst_cancellation = 1e8;

class RidgeFactor {
 public:
  RidgeFactor() = default;
  RidgeFactor(const RidgeFactor&) = delete;
  RidgeFactor& operator=(const RidgeFactor&) = delete;
  virtual ~RidgeFactor() = default;

  virtual double squared_width(std::span<const double> x) const = 0;
  /// The squared width of every row.
  virtual std::vector<double> squared_widths(const Matrix& rows) const {
    std::vector<double> widths(rows.rows());
    for (std::size_t row = 0; row < widths.size(); ++row)
      widths[row] = squared_width(rows.row(row));
    return widths;
  }
  virtual std::vector<double> solve(std::span<const double> x) const = 0;
  virtual std::vector<double> multiply(std::span<const double> x) const = 0;
  virtual std::vector<double> sample(Random& random) const = 0;
  /// Takes an observation in. Writes the new estimate and V^-1 x for the new V, and returns the
  /// squared width that x had before.
  virtual double add(std::span<const double> x, double y, std::span<double> estimate,
                     std::span<double> solved) = 0;
  /// Takes an observation in, and computes nothing else.
  virtual void absorb(std::span<const double> x, double y) = 0;
  /// The same state in another form, if that is better suited to take x in.
  virtual std::unique_ptr<RidgeFactor> successor(std::span<const double> /*x*/) const {
    return nullptr;
  }
};

/// A triangle of d x d numbers. It is accurate for any rows, however many.
std::unique_ptr<RidgeFactor> primal_factor(std::size_t dimension, double ridge);

/// A few vectors for each observation. It names a successor once it is slower or less accurate.
std::unique_ptr<RidgeFactor> dual_factor(std::size_t dimension, double ridge);

}  // namespace askbench
