#include "oracles/search/sparse_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace askbench {
namespace {

/// Coordinate descent on a quadratic model of the loss, renewed before each sweep.
class Lasso {
 public:
  Lasso(const Matrix& pool, const Search::Truth& truth) : weights_(pool.columns() + 1) {
    const std::size_t per_row =
        pool.sparse() != nullptr ? pool.sparse()->values.size() / pool.rows() + 1 : pool.columns();
    const std::size_t most_of_a_kind = std::max<std::size_t>(200, 1'000'000 / per_row);
    SparseRows rows;
    for (const auto kind :
         {truth.ranking().first(truth.positives()), truth.ranking().subspan(truth.positives())}) {
      const std::size_t taken = std::min(kind.size(), most_of_a_kind);
      std::vector<Item> items(kind.begin(), kind.end());
      if (taken < items.size()) Random().sample_to_front(std::span(items), taken);
      for (const Item item : std::span(items).first(taken)) {
        rows.push_dense(pool.row(item));
        // The intercept, which has no penalty.
        rows.push(static_cast<std::uint32_t>(pool.columns()), 1);
        rows.end_row();
        labels_.push_back(truth.positive(item) ? 1 : 0);
      }
    }
    columns_ = rows.transposed(weights_.size());
    margins_.resize(labels_.size());
  }

  std::span<const double> weights() const { return std::span(weights_).first(weights_.size() - 1); }

  /// Returns the largest gradient of a feature that stayed out.
  double sweep(double penalty) {
    std::vector<double> curvatures(labels_.size());
    std::vector<double> residuals(labels_.size());
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const double p = 1 / (1 + std::exp(-margins_[i]));
      curvatures[i] = std::max(p * (1 - p), 0.02);
      residuals[i] = labels_[i] - p;
    }
    double largest = 0;
    for (std::size_t j = weights_.size(); j-- > 0;) {
      const double own_penalty = j + 1 == weights_.size() ? 0 : penalty;
      const double gradient = columns_.dot(j, residuals);
      if (weights_[j] == 0 && std::abs(gradient) <= own_penalty) {
        largest = std::max(largest, std::abs(gradient));
        continue;
      }
      const auto rows = columns_.columns_of(j);
      const auto values = columns_.values_of(j);
      double curvature = 0;
      for (std::size_t i = 0; i < rows.size(); ++i)
        curvature += curvatures[rows[i]] * values[i] * values[i];
      if (curvature == 0) continue;
      const double pull = gradient + curvature * weights_[j];
      const double step =
          std::copysign(std::max(std::abs(pull) - own_penalty, 0.0), pull) / curvature -
          weights_[j];
      weights_[j] += step;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        margins_[rows[i]] += step * values[i];
        residuals[rows[i]] -= step * values[i] * curvatures[rows[i]];
      }
    }
    return largest;
  }

 private:
  SparseRows columns_;
  std::vector<double> labels_;
  std::vector<double> weights_;
  std::vector<double> margins_;
};

}  // namespace

std::vector<std::uint8_t> sparse_fit_support(const Matrix& pool, const Search::Truth& truth,
                                             std::size_t count) {
  constexpr int sweeps = 8;
  Lasso lasso(pool, truth);
  const auto weights = lasso.weights();
  const auto support = [&] {
    return weights.size() - static_cast<std::size_t>(std::ranges::count(weights, 0.0));
  };
  double penalty = 0;
  for (int i = 0; i < sweeps; ++i) penalty = lasso.sweep(HUGE_VAL);
  for (int level = 0; level < 50 && support() < std::min(count, weights.size()); ++level) {
    penalty *= 0.85;
    for (int i = 0; i < sweeps; ++i) lasso.sweep(penalty);
  }
  std::vector<std::uint32_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::uint32_t j) { return std::abs(weights[j]); });
  std::vector<std::uint8_t> flags(weights.size());
  for (const std::uint32_t j : std::span(order).first(std::min(count, support()))) flags[j] = 1;
  return flags;
}

}  // namespace askbench
