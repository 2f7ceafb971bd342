#include "learners/adaptation/predictors/minimise.hpp"

#include <deque>
#include <stdexcept>

#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

using Vector = std::vector<double>;

/// A step, and how the gradient changed along it.
struct Secant {
  Vector step;
  Vector change;
  double curvature;
};

/// The gradient times the inverse Hessian that the secants imply (Nocedal, 1980).
Vector newton_step(const std::deque<Secant>& secants, Vector direction) {
  Vector weights(secants.size());
  for (std::size_t i = secants.size(); i-- > 0;) {
    weights[i] = dot(secants[i].step, direction) / secants[i].curvature;
    add_scaled(-weights[i], secants[i].change, direction);
  }
  divide(direction, secants.empty() ? length(direction)
                                    : dot(secants.back().change, secants.back().change) /
                                          secants.back().curvature);
  for (std::size_t i = 0; i < secants.size(); ++i) {
    add_scaled(weights[i] - dot(secants[i].change, direction) / secants[i].curvature,
               secants[i].step, direction);
  }
  return direction;
}

}  // namespace

void minimise(const Differentiable& function, Vector& point) {
  Vector gradient(point.size());
  double value = function(point, gradient);
  std::deque<Secant> secants;
  int idle = 0;
  for (int steps = 0; idle < 5 && largest_magnitude(gradient) > 0; ++steps) {
    if (steps == 20'000)
      throw std::runtime_error("the fit does not converge; standardize the features");
    const Vector direction = newton_step(secants, gradient);
    const double slope = dot(direction, gradient);
    Vector next;
    Vector next_gradient(point.size());
    double gain = 0;
    for (double size = 1;; size /= 2) {
      if (!(size * slope > 1e-15 * value)) return;  // Any gain would be lost in rounding.
      next = point;
      add_scaled(-size, direction, next);
      gain = value - function(next, next_gradient);
      if (gain >= 1e-4 * size * slope) break;
    }
    Secant secant{next, next_gradient, 0};
    add_scaled(-1, point, secant.step);
    add_scaled(-1, gradient, secant.change);
    secant.curvature = dot(secant.step, secant.change);
    if (secant.curvature > 1e-200) secants.push_back(std::move(secant));
    if (secants.size() > 10) secants.pop_front();
    idle = gain < 1e-10 * (1 + value) ? idle + 1 : 0;
    value -= gain;
    point = std::move(next);
    gradient = std::move(next_gradient);
  }
}

}  // namespace askbench
