#include "sim/math/ridge/ridge.hpp"

#include <algorithm>
#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/math/ridge/ridge_factor.hpp"

namespace askbench {

Ridge::Ridge(std::size_t dimension, double ridge)
    : ridge_(ridge), estimate_(dimension), shrinkage_(dimension) {
  clear();
}

Ridge::Ridge(Ridge&& other) noexcept = default;
Ridge::~Ridge() = default;

void Ridge::clear() {
  factor_ = dual_factor(estimate_.size(), ridge_);
  std::ranges::fill(estimate_, 0);
  std::ranges::fill(shrinkage_, 0);
  log_det_ = 0;
  mean_scale_ = 0;
}

void Ridge::add(std::span<const double> x, double y) {
  if (auto successor = factor_->successor(x)) factor_ = std::move(successor);
  const double width = factor_->add(x, y, estimate_, shrinkage_);
  divide(shrinkage_, 1 / std::sqrt(1 + width));
  log_det_ += std::log1p(width);
  mean_scale_ = std::max(mean_scale_, std::abs(dot(x, estimate_)));
}

Prediction Ridge::predict(std::span<const double> x) const {
  return {dot(x, estimate_), std::sqrt(squared_width(x))};
}

std::vector<double> Ridge::solve(std::span<const double> x) const { return factor_->solve(x); }

std::vector<double> Ridge::multiply(std::span<const double> x) const {
  return factor_->multiply(x);
}

std::vector<double> Ridge::sample(Random& random) const { return factor_->sample(random); }

double Ridge::squared_width(std::span<const double> x) const { return factor_->squared_width(x); }

std::vector<double> Ridge::squared_widths(const Matrix& rows) const {
  return factor_->squared_widths(rows);
}

}  // namespace askbench
