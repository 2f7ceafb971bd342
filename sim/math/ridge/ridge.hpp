#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/random.hpp"

namespace askbench {

class Matrix;
class RidgeFactor;

/// What ridge regression makes of an item x.
struct Prediction {
  double mean = 0;   ///< <x, estimate>
  double width = 0;  ///< sqrt(x' V^-1 x)
};

/// Ridge regression, one observation at a time: V = ridge I + sum x x', estimate = V^-1 sum y x.
///
/// It keeps a Cholesky factor, never an inverse, which loses all its digits on long or repeated
/// rows. While there are few observations it works from those, so that no d x d matrix exists.
/// Even its const methods must be called from one thread at a time.
class Ridge {
 public:
  Ridge(std::size_t dimension, double ridge);
  Ridge(const Ridge&) = delete;
  Ridge(Ridge&& other) noexcept;
  Ridge& operator=(const Ridge&) = delete;
  Ridge& operator=(Ridge&&) = delete;
  ~Ridge();

  /// Drops every observation.
  void clear();

  void add(std::span<const double> x, double y);

  /// x' V^-1 x
  double squared_width(std::span<const double> x) const;
  /// The squared width of every row.
  std::vector<double> squared_widths(const Matrix& rows) const;
  Prediction predict(std::span<const double> x) const;
  /// V^-1 x
  std::vector<double> solve(std::span<const double> x) const;
  /// V x
  std::vector<double> multiply(std::span<const double> x) const;
  /// A draw from N(0, V^-1).
  std::vector<double> sample(Random& random) const;
  std::span<const double> estimate() const { return estimate_; }
  /// The u by which the last observation shrank the inverse: V^-1 fell by u u'.
  std::span<const double> shrinkage() const { return shrinkage_; }
  /// ln(det V / ridge^d)
  double log_det() const { return log_det_; }
  /// How large means are: the largest in magnitude that a row has had just after it was observed.
  double mean_scale() const { return mean_scale_; }

 private:
  double ridge_;
  std::unique_ptr<RidgeFactor> factor_;
  std::vector<double> estimate_;
  std::vector<double> shrinkage_;
  double log_det_ = 0;
  double mean_scale_ = 0;
};

}  // namespace askbench
