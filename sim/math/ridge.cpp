#include "sim/math/ridge.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/math/kernels.hpp"
#include "sim/math/matrix.hpp"

namespace askbench {

class Ridge::Factor {
 public:
  Factor() = default;
  Factor(const Factor&) = delete;
  Factor& operator=(const Factor&) = delete;
  virtual ~Factor() = default;

  virtual double squared_width(std::span<const double> x) const = 0;
  virtual std::vector<double> solve(std::span<const double> x) const = 0;
  virtual std::vector<double> multiply(std::span<const double> x) const = 0;
  virtual std::vector<double> sample(Random& random) const = 0;
  /// Takes an observation in. Writes the new estimate and V^-1 x for the new V, and returns the
  /// squared width that x had before.
  virtual double add(std::span<const double> x, double y, std::span<double> estimate,
                     std::span<double> solved) = 0;
  /// The same state in another form, if that is better suited to take x in.
  virtual std::unique_ptr<Factor> successor(std::span<const double> /*x*/) const { return nullptr; }
};

/// V = R'R, with R upper triangular and updated by Givens rotations. Row i holds R(i, i...d-1) and
/// then entry i of c = R'^-1 sum y x, which the same rotations keep up to date.
class Ridge::Primal final : public Factor {
 public:
  Primal(std::size_t dimension, double ridge) : dimension_(dimension), entries_(offset(dimension)) {
    for (std::size_t i = 0; i < dimension; ++i) entries_[offset(i)] = std::sqrt(ridge);
  }

  double squared_width(std::span<const double> x) const override {
    const std::vector<double> z = whiten(x);
    return dot(z, z);
  }

  std::vector<double> solve(std::span<const double> x) const override {
    return unwhiten(whiten(x));
  }

  std::vector<double> multiply(std::span<const double> x) const override {
    std::vector<double> product(dimension_);
    for (std::size_t i = 0; i < dimension_; ++i) {
      const auto upper = row(i).first(dimension_ - i);
      add_scaled(dot(upper, x.subspan(i)), upper, std::span(product).subspan(i));
    }
    return product;
  }

  std::vector<double> sample(Random& random) const override {
    std::vector<double> z(dimension_);
    for (double& value : z) value = random.normal();
    return unwhiten(std::move(z));
  }

  /// Rotates an observation in. Writes R'^-1 x for the new R, and returns the old squared width.
  double absorb(std::span<const double> x, double y, std::span<double> whitened) {
    std::vector<double> rest(x.begin(), x.end());
    rest.push_back(y);
    double cosines = 1;
    double width = 0;
    for (std::size_t i = 0; i < dimension_; ++i) {
      const auto upper = std::span(entries_).subspan(offset(i), dimension_ - i + 1);
      const double diagonal = std::hypot(upper[0], rest[i]);
      const double cosine = upper[0] / diagonal;
      const double sine = rest[i] / diagonal;
      // The rotations carry (0, ..., 0, 1) to R'^-1 x, and each adds a factor to 1 + width.
      whitened[i] = cosines * sine;
      cosines *= cosine;
      width += (1 + width) * (sine / cosine) * (sine / cosine);
      if (sine != 0) rotate(cosine, sine, upper, std::span(rest).subspan(i));
    }
    return width;
  }

  double add(std::span<const double> x, double y, std::span<double> estimate,
             std::span<double> solved) override {
    const double width = absorb(x, y, solved);
    for (std::size_t i = dimension_; i-- > 0;) {
      estimate[i] = row(i).back();
      substitute(i, estimate);
      substitute(i, solved);
    }
    return width;
  }

 private:
  /// R'^-1 x
  std::vector<double> whiten(std::span<const double> x) const {
    std::vector<double> z(x.begin(), x.end());
    for (std::size_t i = 0; i < dimension_; ++i) {
      if (z[i] == 0) continue;
      z[i] /= row(i).front();
      add_scaled(-z[i], beyond_diagonal(i), std::span(z).subspan(i + 1));
    }
    return z;
  }

  /// R^-1 z
  std::vector<double> unwhiten(std::vector<double> z) const {
    for (std::size_t i = dimension_; i-- > 0;) substitute(i, z);
    return z;
  }

  /// One step of back substitution.
  void substitute(std::size_t i, std::span<double> z) const {
    z[i] = (z[i] - dot(beyond_diagonal(i), z.subspan(i + 1))) / row(i).front();
  }

  std::size_t offset(std::size_t i) const { return i * (2 * dimension_ + 3 - i) / 2; }
  std::span<const double> row(std::size_t i) const {
    return std::span(entries_).subspan(offset(i), dimension_ - i + 1);
  }
  std::span<const double> beyond_diagonal(std::size_t i) const {
    return row(i).subspan(1, dimension_ - i - 1);
  }

  std::size_t dimension_;
  std::vector<double> entries_;
};

/// X X' + ridge I = L L', with X the observed rows and L lower triangular, grown a row at a time.
class Ridge::Dual final : public Factor {
 public:
  Dual(std::size_t dimension, double ridge) : dimension_(dimension), ridge_(ridge) {}

  double squared_width(std::span<const double> x) const override { return width_of(x, project(x)); }

  double add(std::span<const double> x, double y, std::span<double> estimate,
             std::span<double> solved) override {
    std::vector<double> z = project(x);
    const double width = width_of(x, z);
    const double diagonal = std::sqrt(ridge_ * (1 + width));
    const double surprise = (y - dot(z, whitened_rewards_)) / diagonal;
    whitened_rewards_.push_back(surprise);
    z.push_back(diagonal);
    lower_.push_back(std::move(z));
    remember(x, y);

    // With g = X' L'^-1 (0, ..., 0, 1): V^-1 x = g / diagonal, and the estimate X' L'^-1 L^-1 y
    // gains one term.
    std::vector<double> weights(lower_.size());
    weights.back() = 1;
    std::ranges::fill(solved, 0);
    add_unprojected(std::move(weights), 1, solved);
    add_scaled(surprise, solved, estimate);
    divide(solved, diagonal);
    return width;
  }

  std::vector<double> solve(std::span<const double> x) const override {
    std::vector<double> solved(x.begin(), x.end());
    add_unprojected(project(x), -1, solved);
    divide(solved, ridge_);
    return solved;
  }

  std::vector<double> multiply(std::span<const double> x) const override {
    std::vector<double> product(dimension_);
    add_scaled(ridge_, x, product);
    for (std::size_t s = 0; s < lower_.size(); ++s) add_observed(s, times_observed(s, x), product);
    return product;
  }

  std::vector<double> sample(Random& random) const override {
    std::vector<double> noise(dimension_);  // A draw from N(0, V).
    for (double& value : noise) value = std::sqrt(ridge_) * random.normal();
    for (std::size_t s = 0; s < lower_.size(); ++s) add_observed(s, random.normal(), noise);
    return solve(noise);
  }

  std::unique_ptr<Factor> successor(std::span<const double> x) const override {
    // A dual width is a difference of terms of size |x|^2 / ridge, so it loses that many digits.
    constexpr double worst_cancellation = 1e8;
    constexpr std::size_t widest_primal = 8192;
    const bool inaccurate = dot(x, x) > worst_cancellation * ridge_ && dimension_ <= widest_primal;
    if (!inaccurate && stored_ < dimension_ * dimension_) return nullptr;
    auto primal = std::make_unique<Primal>(dimension_, ridge_);
    std::vector<double> row(dimension_);
    std::vector<double> unused(dimension_);
    for (std::size_t s = 0; s < rewards_.size(); ++s) {
      std::ranges::fill(row, 0);
      add_observed(s, 1, row);
      primal->absorb(row, rewards_[s], unused);
    }
    return primal;
  }

 private:
  struct Projection {
    std::vector<double> x;
    std::vector<double> z;
  };

  /// L^-1 X x. The row that is added has nearly always just been scored, so the last few are kept.
  const std::vector<double>& project(std::span<const double> x) const {
    auto known = std::ranges::find_if(
        projections_, [&](const Projection& each) { return std::ranges::equal(each.x, x); });
    if (known == projections_.end()) {
      known =
          projections_.begin() + static_cast<std::ptrdiff_t>(projected_++ % projections_.size());
      *known = {{x.begin(), x.end()}, {}};
    }
    // Entry s depends on the first s observations alone, so what is known of z stays true.
    std::vector<double>& z = known->z;
    for (std::size_t s = z.size(); s < lower_.size(); ++s) {
      z.push_back((times_observed(s, x) - dot(z, lower_[s])) / lower_[s][s]);
    }
    return z;
  }

  double width_of(std::span<const double> x, std::span<const double> z) const {
    return std::max(0.0, dot(x, x) - dot(z, z)) / ridge_;
  }

  /// sum += factor * X' L'^-1 z
  void add_unprojected(std::vector<double> z, double factor, std::span<double> sum) const {
    for (std::size_t s = z.size(); s-- > 0;) {
      z[s] /= lower_[s][s];
      add_scaled(-z[s], std::span(lower_[s]).first(s), z);
      add_observed(s, factor * z[s], sum);
    }
  }

  double times_observed(std::size_t s, std::span<const double> x) const {
    return dense_[s].empty() ? sparse_.dot(s, x) : dot(dense_[s], x);
  }

  void add_observed(std::size_t s, double factor, std::span<double> sum) const {
    add_scaled(factor, dense_[s], sum);
    sparse_.add_to(s, factor, sum);
  }

  /// Each row goes to `dense_` or to `sparse_`, and leaves an empty one in the other.
  void remember(std::span<const double> x, double y) {
    const std::size_t filled = x.size() - static_cast<std::size_t>(std::ranges::count(x, 0.0));
    dense_.emplace_back();
    if (8 * filled > x.size()) {
      dense_.back().assign(x.begin(), x.end());
    } else {
      sparse_.push_dense(x);
    }
    sparse_.end_row();
    rewards_.push_back(y);
    stored_ += std::min(8 * filled, x.size()) + lower_.size();
  }

  std::size_t dimension_;
  double ridge_;
  std::vector<std::vector<double>> dense_;
  SparseRows sparse_;
  std::vector<double> rewards_;
  std::vector<std::vector<double>> lower_;
  std::vector<double> whitened_rewards_;  ///< L^-1 y
  std::size_t stored_ = 0;                ///< The cost of one width, in dense multiplications.
  mutable std::array<Projection, 16> projections_;
  mutable std::size_t projected_ = 0;
};

Ridge::Ridge(std::size_t dimension, double ridge)
    : ridge_(ridge), estimate_(dimension), shrinkage_(dimension) {
  clear();
}

Ridge::~Ridge() = default;

void Ridge::clear() {
  factor_ = std::make_unique<Dual>(estimate_.size(), ridge_);
  std::ranges::fill(estimate_, 0);
  std::ranges::fill(shrinkage_, 0);
  log_det_ = 0;
}

void Ridge::add(std::span<const double> x, double y) {
  if (auto successor = factor_->successor(x)) factor_ = std::move(successor);
  const double width = factor_->add(x, y, estimate_, shrinkage_);
  divide(shrinkage_, 1 / std::sqrt(1 + width));
  log_det_ += std::log1p(width);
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

}  // namespace askbench
