#include <cmath>
#include <limits>

#include "sim/cohort.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/linear_scores.hpp"
#include "sim/math/sparse_products.hpp"

namespace askbench {
namespace {

class SparseScores final : public LinearScores {
 public:
  SparseScores(const Matrix& pool, double ridge)
      : pool_(pool), ridge_(pool.columns(), ridge), rows_(pool.rows()) {
    for (std::size_t item = 0; item < rows_.size(); ++item) {
      const auto values = pool.sparse()->values_of(item);
      rows_[item].reset(dot(values, values) / ridge);
    }
  }

  void add(std::uint32_t item, double reward) override {
    ridge_.add(pool_.row(item), reward);
    ++observations_;
    const std::size_t held =
        200 * pool_.columns() + 32 * rows_.size() + 4 * observations_ * observations_;
    share_pass({refresh, &pool_, 12 * pool_.sparse()->values.size(), held}, this);
  }

  std::uint32_t best(Bonus bonus, std::span<const std::uint8_t> closed) override {
    std::uint32_t leader = 0;
    double top = -std::numeric_limits<double>::infinity();
    for (std::uint32_t item = 0; item < rows_.size(); ++item) {
      const double score = rows_[item].mean + bonus(std::sqrt(rows_[item].squared_width));
      if (score <= top || closed[item] != 0) continue;
      if (!std::isfinite(score)) overflowed();
      top = score;
      leader = item;
    }
    return leader;
  }

  Prediction predict(std::uint32_t item) const override {
    return {rows_[item].mean, std::sqrt(rows_[item].squared_width)};
  }
  double log_det() const override { return ridge_.log_det(); }
  const Ridge& ridge() override { return ridge_; }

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

  /// Brings the rows of several objects of this class up to their last observations.
  static void refresh(std::span<void* const> requests) {
    const auto member = [&](std::size_t i) -> SparseScores& {
      return *static_cast<SparseScores*>(requests[i]);
    };
    std::vector<std::span<const double>> vectors;
    for (std::size_t i = 0; i < requests.size(); ++i)
      vectors.insert(vectors.end(), {member(i).ridge_.estimate(), member(i).ridge_.shrinkage()});
    sparse_products(*member(0).pool_.sparse(), vectors,
                    [&](std::size_t first, const ProductBlock& block) {
                      for (std::size_t i = 0; i < requests.size(); ++i) {
                        for (std::size_t row = 0; row < block.rows; ++row)
                          member(i).note(first + row, block(row, 2 * i), block(row, 2 * i + 1));
                      }
                    });
  }

  void note(std::size_t item, double mean, double shrink) {
    Row& row = rows_[item];
    row.mean = mean;
    row.squared_width -= shrink * shrink;
    if (row.squared_width < row.floor) row.reset(ridge_.squared_width(pool_.row(item)));
  }

  const Matrix& pool_;
  Ridge ridge_;
  std::vector<Row> rows_;
  std::size_t observations_ = 0;
};

}  // namespace

std::unique_ptr<LinearScores> sparse_scores(const Matrix& pool, double ridge) {
  return std::make_unique<SparseScores>(pool, ridge);
}

}  // namespace askbench
