#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/math/ridge/best_row.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/math/ridge/sparse_products.hpp"
#include "sim/threads/cohort.hpp"

namespace askbench {
namespace {

/// Observations are applied to the rows only when a score is wanted, so that a pass serves either
/// many observations of one trial, or one each of a cohort's trials.
class SparseScores final : public LinearScores {
 public:
  SparseScores(const Matrix& pool, double ridge, TieOrder ties)
      : pool_(pool), ties_(ties), ridge_(pool.columns(), ridge), rows_(pool.rows()) {
    for (std::size_t item = 0; item < rows_.size(); ++item) {
      const auto values = pool.sparse()->values_of(item);
      rows_[item].reset(dot(values, values) / ridge);
    }
  }

  void add(std::uint32_t item, double reward) override {
    ridge_.add(pool_.row(item), reward);
    ++observations_;
    shrinkages_.emplace_back(ridge_.shrinkage().begin(), ridge_.shrinkage().end());
    if (shrinkages_.size() + 1 == most_sparse_factors) refresh();
  }

  std::uint32_t best(Bonus bonus, std::span<const std::uint8_t> closed) override {
    if (!shrinkages_.empty()) refresh();
    BestRow best(ties_, ridge_.mean_scale());
    for (std::uint32_t item = 0; item < rows_.size(); ++item) {
      const double score = rows_[item].mean + bonus(std::sqrt(rows_[item].squared_width));
      if (!(score < best.bar()) && closed[item] == 0) best.offer(item, score);
    }
    return best.winner();
  }

  Prediction predict(std::uint32_t item) const override {
    std::vector<double> products;
    for (const auto factor : factors()) products.push_back(pool_.sparse()->dot(item, factor));
    Row row = rows_[item];
    update(item, row, products);
    return {row.mean, std::sqrt(row.squared_width)};
  }

  double log_det() const override { return ridge_.log_det(); }
  Ridge& ridge() override { return ridge_; }

 private:
  struct Row {
    double mean = 0;
    double squared_width = 0;
    /// Subtraction loses digits as a width shrinks. Below this it is computed afresh.
    double floor = 0;

    void reset(double exact) {
      squared_width = exact;
      floor = 1e-4 * exact;
    }
  };

  std::vector<std::span<const double>> factors() const {
    std::vector<std::span<const double>> factors{ridge_.estimate()};
    factors.insert(factors.end(), shrinkages_.begin(), shrinkages_.end());
    return factors;
  }

  /// Brings a row up to date, from its products with `factors()`.
  void update(std::size_t item, Row& row, std::span<const double> products) const {
    row.mean = products[0];
    for (const double shrink : products.subspan(1)) row.squared_width -= shrink * shrink;
    if (row.squared_width < row.floor) [[unlikely]]
      row.reset(ridge_.squared_width(pool_.row(item)));
  }

  void refresh() {
    const std::size_t held =
        200 * pool_.columns() + 32 * rows_.size() + 4 * observations_ * observations_;
    // A pass that applies several observations has no room for other trials.
    const std::size_t read = shrinkages_.size() == 1 ? 12 * pool_.sparse()->values.size() : 0;
    share_pass({refresh_all, &pool_, read, held}, this);
    shrinkages_.clear();
  }

  /// The requests are objects of this class, with equally many factors.
  static void refresh_all(std::span<void* const> requests) {
    const auto member = [&](std::size_t i) -> SparseScores& {
      return *static_cast<SparseScores*>(requests[i]);
    };
    std::vector<std::span<const double>> all;
    for (std::size_t i = 0; i < requests.size(); ++i)
      std::ranges::copy(member(i).factors(), std::back_inserter(all));
    const std::size_t each = all.size() / requests.size();
    sparse_products(
        *member(0).pool_.sparse(), all, [&](std::size_t first, const ProductBlock block) {
          for (std::size_t i = 0; i < requests.size(); ++i) {
            SparseScores& own = member(i);
            for (std::size_t row = 0; row < block.rows; ++row)
              own.update(first + row, own.rows_[first + row], {&block(row, each * i), each});
          }
        });
  }

  const Matrix& pool_;
  TieOrder ties_;
  Ridge ridge_;
  std::vector<Row> rows_;
  std::size_t observations_ = 0;
  std::vector<std::vector<double>> shrinkages_;  ///< Those not yet applied to the rows.
};

static_assert(2 * largest_cohort <= most_sparse_factors);

}  // namespace

std::unique_ptr<LinearScores> sparse_scores(const Matrix& pool, double ridge, TieOrder ties) {
  return std::make_unique<SparseScores>(pool, ridge, ties);
}

}  // namespace askbench
