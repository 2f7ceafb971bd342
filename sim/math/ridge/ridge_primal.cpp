#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/math/columns.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/ridge/ridge_factor.hpp"

namespace askbench {
namespace {

/// V = R'R, with R upper triangular and updated by Givens rotations, which also keep
/// c = R'^-1 X'y up to date.
///
/// The diagonal is held apart. The rest of each row is padded with zeros to whole cache lines, as
/// is each vector that meets it, so that no loop has a ragged end.
class Primal final : public RidgeFactor {
 public:
  Primal(std::size_t dimension, double ridge)
      : dimension_(dimension),
        stride_(round_up(dimension, reals_per_line)),
        diagonal_(dimension, std::sqrt(ridge)),
        whitened_moments_(dimension),
        starts_(dimension + 1) {
    for (std::size_t i = 0; i < dimension; ++i) starts_[i + 1] = starts_[i] + stride_ - first(i);
    entries_.resize(starts_.back());
  }

  double squared_width(std::span<const double> x) const override {
    whiten(x);
    return dot(z_, z_);
  }

  std::vector<double> squared_widths(const Matrix& rows) const override {
    if (!Columns::suit(rows)) return RidgeFactor::squared_widths(rows);
    Columns z(rows);
    std::vector<double> widths(rows.rows());
    for (std::size_t i = 0; i < dimension_; ++i) {
      const std::span<double> known = z[i];
      divide(known, diagonal_[i]);
      for (std::size_t j = i + 1; j < dimension_; ++j)
        add_scaled(-row(i)[j - first(i)], known, z[j]);
      for (std::size_t k = 0; k < widths.size(); ++k) widths[k] += known[k] * known[k];
    }
    return widths;
  }

  std::vector<double> solve(std::span<const double> x) const override {
    whiten(x);
    return unwhiten();
  }

  std::vector<double> multiply(std::span<const double> x) const override {
    load(x, other_);
    load({}, z_);
    for (std::size_t i = 0; i < dimension_; ++i) {
      const double term = diagonal_[i] * x[i] + dot(row(i), beside(i, other_));
      z_[i] += term * diagonal_[i];
      add_scaled(term, row(i), beside(i, z_));
    }
    return {z_.data(), z_.data() + dimension_};
  }

  std::vector<double> sample(Random& random) const override {
    load({}, z_);
    for (std::size_t i = 0; i < dimension_; ++i) z_[i] = random.normal();
    return unwhiten();
  }

  void absorb(std::span<const double> x, double y) override { rotate_in(x, y); }

  double add(std::span<const double> x, double y, std::span<double> estimate,
             std::span<double> solved) override {
    const double width = rotate_in(x, y);
    load(whitened_moments_, other_);
    for (std::size_t i = dimension_; i-- > 0;) {
      estimate[i] = substitute(i, other_);
      solved[i] = substitute(i, z_);
    }
    return width;
  }

 private:
  /// Takes an observation in. Sets z to R'^-1 x for the new R, and returns the old squared width.
  double rotate_in(std::span<const double> x, double y) {
    AlignedReals& rest = other_;
    load(x, rest);
    load({}, z_);
    double cosines = 1;
    double width = 0;
    for (std::size_t i = 0; i < dimension_; ++i) {
      const double entry = std::exchange(rest[i], 0);
      if (entry == 0) continue;
      const double diagonal = std::hypot(diagonal_[i], entry);
      const double cosine = std::exchange(diagonal_[i], diagonal) / diagonal;
      const double sine = entry / diagonal;
      // The rotations carry (0, ..., 0, 1) to R'^-1 x, and each adds a factor to 1 + width.
      z_[i] = cosines * sine;
      cosines *= cosine;
      width += (1 + width) * (sine / cosine) * (sine / cosine);
      const double moment = whitened_moments_[i];
      whitened_moments_[i] = cosine * moment + sine * y;
      y = cosine * y - sine * moment;
      rotate(cosine, sine, std::span(entries_).subspan(starts_[i], row(i).size()), beside(i, rest));
    }
    return width;
  }

  /// z = R'^-1 x
  void whiten(std::span<const double> x) const {
    load(x, z_);
    for (std::size_t i = 0; i < dimension_; ++i) {
      if (z_[i] == 0) continue;
      z_[i] /= diagonal_[i];
      add_scaled(-z_[i], row(i), beside(i, z_));
    }
  }

  /// R^-1 z
  std::vector<double> unwhiten() const {
    std::vector<double> solved(dimension_);
    for (std::size_t i = dimension_; i-- > 0;) solved[i] = substitute(i, z_);
    return solved;
  }

  /// One step of back substitution.
  double substitute(std::size_t i, AlignedReals& z) const {
    return z[i] = (z[i] - dot(row(i), beside(i, z))) / diagonal_[i];
  }

  static void load(std::span<const double> x, AlignedReals& padded) {
    std::fill(std::ranges::copy(x, padded.begin()).out, padded.end(), 0);
  }

  /// The first column that a row holds.
  static std::size_t first(std::size_t i) { return (i + 1) / reals_per_line * reals_per_line; }
  std::span<const double> row(std::size_t i) const {
    return std::span(entries_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }
  /// The part of a vector in the columns that a row holds.
  static std::span<double> beside(std::size_t i, AlignedReals& x) {
    return std::span(x).subspan(first(i));
  }

  std::size_t dimension_;
  std::size_t stride_;
  std::vector<double> diagonal_;
  std::vector<double> whitened_moments_;  ///< c
  std::vector<std::size_t> starts_;
  AlignedReals entries_;
  mutable AlignedReals z_ = AlignedReals(stride_);  ///< This and the next are room to work in.
  mutable AlignedReals other_ = z_;
};

}  // namespace

std::unique_ptr<RidgeFactor> primal_factor(std::size_t dimension, double ridge) {
  return std::make_unique<Primal>(dimension, ridge);
}

}  // namespace askbench
