#include "learners/search/models/ball_projection.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

/// V in the orthonormal basis that Lanczos's method grows from theta, where it is tridiagonal.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  ///< Its last entry leads out of the basis.

  /// (T + shift)^-1 T (1, 0, ...), by elimination.
  std::vector<double> shrunk(double shift) const {
    std::vector<double> y(diagonal.size());
    std::vector<double> pivots(y.size(), diagonal[0] + shift);
    y[0] = diagonal[0];
    for (std::size_t i = 1; i < y.size(); ++i) {
      const double factor = beside[i - 1] / pivots[i - 1];
      pivots[i] = diagonal[i] + shift - factor * beside[i - 1];
      y[i] = (i == 1 ? beside[0] : 0) - factor * y[i - 1];
    }
    y.back() /= pivots.back();
    for (std::size_t i = y.size() - 1; i-- > 0;) y[i] = (y[i] - beside[i] * y[i + 1]) / pivots[i];
    return y;
  }

  /// The shift at which that has this length, which is below 1.
  double shift_for(double share) const {
    double low = 0;
    double high =
        (largest_magnitude(diagonal) + 2 * largest_magnitude(beside)) * (1 - share) / share;
    for (int i = 0; i < 200 && high - low > 1e-13 * high; ++i) {
      const double middle = (low + high) / 2;
      (length(shrunk(middle)) > share ? low : high) = middle;
    }
    return high;
  }
};

}  // namespace

// The answer is (V + shift)^-1 V theta, for the shift that puts it on the sphere.
void project_onto_ball(const Ridge& metric, double bound, std::span<double> theta) {
  const double size = length(theta);
  if (size <= bound) return;
  std::vector<std::vector<double>> basis{{theta.begin(), theta.end()}};
  divide(basis[0], size);
  std::ranges::fill(theta, 0);
  if (bound == 0) return;
  Tridiagonal reduced;
  while (true) {
    std::vector<double> next = metric.multiply(basis.back());
    reduced.diagonal.push_back(dot(next, basis.back()));
    for (std::size_t i = 0; i < 2 * basis.size(); ++i) {
      add_scaled(-dot(next, basis[i % basis.size()]), basis[i % basis.size()], next);
    }
    reduced.beside.push_back(length(next));
    const bool complete =
        basis.size() == theta.size() || reduced.beside.back() <= 1e-13 * reduced.diagonal.back();
    if (complete || basis.size() % 8 == 0) {
      const std::vector<double> y = reduced.shrunk(reduced.shift_for(bound / size));
      if (complete || reduced.beside.back() * std::abs(y.back()) <=
                          1e-12 * reduced.diagonal[0] * bound / size) {
        for (std::size_t i = 0; i < y.size(); ++i) add_scaled(size * y[i], basis[i], theta);
        return;
      }
    }
    divide(next, reduced.beside.back());
    basis.push_back(std::move(next));
  }
}

}  // namespace askbench
