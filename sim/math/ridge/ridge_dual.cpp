// With X X' + ridge I = L L' and G = L^-1 X, the inverse of V is (I - G'G) / ridge. Each
// observation adds a row to L and to G, and leaves the earlier ones as they are.

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "sim/math/buffer.hpp"
#include "sim/math/kernels.hpp"
#include "sim/math/matrix.hpp"
#include "sim/math/ridge/ridge_factor.hpp"

namespace askbench {
namespace {

/// The observed rows X. Each row goes to `dense_` or to `sparse_`, and leaves an empty one in the
/// other.
class ObservedRows {
 public:
  std::size_t size() const { return dense_.size(); }
  /// The cost of a product with every row, counted in dense multiplications.
  std::size_t cost() const { return cost_; }

  void push(std::span<const double> x) {
    const std::size_t nonzeros = x.size() - static_cast<std::size_t>(std::ranges::count(x, 0.0));
    dense_.emplace_back();
    if (8 * nonzeros > x.size()) {
      dense_.back().assign(x.begin(), x.end());
    } else {
      sparse_.push_dense(x);
    }
    sparse_.end_row();
    cost_ += std::min(8 * nonzeros, x.size());
  }

  double times(std::size_t row, std::span<const double> x) const {
    return dense_[row].empty() ? sparse_.dot(row, x) : dot(dense_[row], x);
  }

  void add_to(std::size_t row, double factor, std::span<double> sum) const {
    add_scaled(factor, dense_[row], sum);
    sparse_.add_to(row, factor, sum);
  }

 private:
  std::vector<std::vector<double>> dense_;
  SparseRows sparse_;
  std::size_t cost_ = 0;
};

/// What the two ways of holding G have in common.
class Dual : public RidgeFactor {
 public:
  Dual(std::size_t dimension, double ridge) : dimension_(dimension), ridge_(ridge) {}

  double squared_width(std::span<const double> x) const final { return width_of(project(x)); }

  double add(std::span<const double> x, double y, std::span<double> estimate,
             std::span<double> solved) final {
    const Projection& projection = project(x);
    const double width = width_of(projection);
    const double diagonal = std::sqrt(ridge_ * (1 + width));
    const double surprise = (y - dot(projection.z, whitened_rewards_)) / diagonal;
    whitened_rewards_.push_back(surprise);
    rewards_.push_back(y);
    observed_.push(x);
    // With g the new row of G: V^-1 x = g / diagonal, and the estimate G' L^-1 y gains one term.
    append(projection, diagonal, solved);
    add_scaled(surprise, solved, estimate);
    divide(solved, diagonal);
    return width;
  }

  void absorb(std::span<const double> x, double y) final {
    std::vector<double> estimate(dimension_);
    std::vector<double> solved(dimension_);
    add(x, y, estimate, solved);
  }

  std::vector<double> solve(std::span<const double> x) const final {
    std::vector<double> solved = remainder(project(x));
    divide(solved, ridge_);
    return solved;
  }

  std::vector<double> multiply(std::span<const double> x) const final {
    std::vector<double> product(dimension_);
    add_scaled(ridge_, x, product);
    for (std::size_t s = 0; s < observed_.size(); ++s)
      observed_.add_to(s, observed_.times(s, x), product);
    return product;
  }

  std::vector<double> sample(Random& random) const final {
    std::vector<double> noise(dimension_);  // A draw from N(0, V).
    for (double& value : noise) value = std::sqrt(ridge_) * random.normal();
    for (std::size_t s = 0; s < observed_.size(); ++s) observed_.add_to(s, random.normal(), noise);
    return solve(noise);
  }

  std::unique_ptr<RidgeFactor> successor(std::span<const double> x) const override {
    // A dual width is a difference of terms of size |x|^2 / ridge, so it loses that many digits.
    const double cancellation = dot(x, x) / ridge_;
    const bool primal_fits = dimension_ <= 8192;
    if (cancellation > 1e12 && !primal_fits) {
      throw std::overflow_error(
          "a row is over a million times as long as the root of the ridge, which is too inaccurate "
          "with more than 8,192 features; scale the features down or raise the ridge");
    }
    const bool inaccurate = cancellation > worst_cancellation && primal_fits;
    const std::size_t cost = observed_.cost() + observed_.size() * (observed_.size() + 1) / 2;
    if (!inaccurate && cost < dimension_ * dimension_) return nullptr;
    return filled(primal_factor(dimension_, ridge_));
  }

 protected:
  /// A row's products with the rows of G that existed when it was last looked at.
  struct Projection {
    AlignedReals x;
    std::vector<double> z;  ///< G x
    AlignedReals rest;      ///< x - G'z, where that is found on the way.
  };

  /// Takes in the remaining rows of G.
  virtual void extend(Projection& projection) const = 0;
  /// x - G'z
  virtual std::vector<double> remainder(const Projection& projection) const = 0;
  /// Takes in the last observed row, whose row of L is z and then `diagonal`. Writes its row of G.
  virtual void append(const Projection& projection, double diagonal, std::span<double> g) = 0;

  std::size_t dimension() const { return dimension_; }
  double ridge() const { return ridge_; }
  const ObservedRows& observed() const { return observed_; }

  /// Another factor, once it has taken in every observation.
  std::unique_ptr<RidgeFactor> filled(std::unique_ptr<RidgeFactor> other) const {
    std::vector<double> row(dimension_);
    for (std::size_t s = 0; s < observed_.size(); ++s) {
      std::ranges::fill(row, 0);
      observed_.add_to(s, 1, row);
      other->absorb(row, rewards_[s]);
    }
    return other;
  }

 private:
  /// The row that is added has nearly always just been scored, so the last few are kept.
  const Projection& project(std::span<const double> x) const {
    auto known = std::ranges::find_if(
        projections_, [&](const Projection& each) { return std::ranges::equal(each.x, x); });
    if (known == projections_.end()) {
      known =
          projections_.begin() + static_cast<std::ptrdiff_t>(projected_++ % projections_.size());
      *known = {{x.begin(), x.end()}, {}, {}};
    }
    extend(*known);
    return *known;
  }

  double width_of(const Projection& projection) const {
    return std::max(0.0, dot(projection.x, projection.x) - dot(projection.z, projection.z)) /
           ridge_;
  }

  std::size_t dimension_;
  double ridge_;
  ObservedRows observed_;
  std::vector<double> rewards_;
  std::vector<double> whitened_rewards_;  ///< L^-1 y
  mutable std::array<Projection, 16> projections_;
  mutable std::size_t projected_ = 0;
};

/// Holds G itself. One pass over it gives a row's width and the row of G that it would add.
class DenseDual final : public Dual {
 public:
  using Dual::Dual;

  /// Returns to the sparse form only at half the density at which it left, so that changes are few.
  std::unique_ptr<RidgeFactor> successor(std::span<const double> x) const override {
    if (auto primal = Dual::successor(x)) return primal;
    if (4 * observed().cost() >= observed().size() * dimension()) return nullptr;
    return filled(dual_factor(dimension(), ridge()));
  }

 private:
  void extend(Projection& projection) const override {
    auto& [x, z, rest] = projection;
    if (rest.empty()) rest = x;
    if (z.size() == rows_.size()) return;
    // A row is taken off the rest while the next is on its way from memory.
    z.push_back(dot(rows_[z.size()], x));
    for (std::size_t s = z.size(); s < rows_.size(); ++s)
      z.push_back(dot_and_add_scaled(rows_[s], x, -z.back(), rows_[s - 1], rest));
    add_scaled(-z.back(), rows_.back(), rest);
  }

  std::vector<double> remainder(const Projection& projection) const override {
    return {projection.rest.begin(), projection.rest.end()};
  }

  void append(const Projection& projection, double diagonal, std::span<double> g) override {
    divide(rows_.emplace_back(projection.rest), diagonal);
    std::ranges::copy(rows_.back(), g.begin());
  }

  std::vector<AlignedReals> rows_;
};

/// Holds L, as G is dense even where X is sparse.
class SparseDual final : public Dual {
 public:
  using Dual::Dual;

  std::unique_ptr<RidgeFactor> successor(std::span<const double> x) const override {
    if (auto primal = Dual::successor(x)) return primal;
    if (2 * observed().cost() <= observed().size() * dimension()) return nullptr;
    return filled(std::make_unique<DenseDual>(dimension(), ridge()));
  }

 private:
  void extend(Projection& projection) const override {
    std::vector<double>& z = projection.z;
    for (std::size_t s = z.size(); s < lower_.size(); ++s)
      z.push_back((observed().times(s, projection.x) - dot(z, lower_[s])) / lower_[s][s]);
  }

  std::vector<double> remainder(const Projection& projection) const override {
    std::vector<double> rest(projection.x.begin(), projection.x.end());
    add_unprojected(projection.z, -1, rest);
    return rest;
  }

  void append(const Projection& projection, double diagonal, std::span<double> g) override {
    lower_.emplace_back(projection.z).push_back(diagonal);
    std::vector<double> last(lower_.size());
    last.back() = 1;
    std::ranges::fill(g, 0);
    add_unprojected(std::move(last), 1, g);
  }

  /// sum += factor * G'z
  void add_unprojected(std::vector<double> z, double factor, std::span<double> sum) const {
    for (std::size_t s = z.size(); s-- > 0;) {
      z[s] /= lower_[s][s];
      add_scaled(-z[s], std::span(lower_[s]).first(s), z);
      observed().add_to(s, factor * z[s], sum);
    }
  }

  std::vector<std::vector<double>> lower_;
};

}  // namespace

std::unique_ptr<RidgeFactor> dual_factor(std::size_t dimension, double ridge) {
  return std::make_unique<SparseDual>(dimension, ridge);
}

}  // namespace askbench
