#include "learners/adaptation/predictors/minimise.hpp"

#include <lbfgs.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

namespace askbench {
namespace {

/// What the library's callbacks share.
struct Descent {
  const Differentiable& function;
  std::size_t size;
  double last_value = HUGE_VAL;
  double last_gradient_norm = 0;
  int idle_steps = 0;

  static double evaluate(void* self, const double* point, double* gradient, int /*size*/,
                         double /*step*/) {
    const Descent& descent = *static_cast<Descent*>(self);
    return descent.function({point, descent.size}, {gradient, descent.size});
  }

  /// The library's own test on the gradient would depend on the features' scale.
  static int has_converged(void* self, const double* /*point*/, const double* /*gradient*/,
                           double value, double /*point_norm*/, double gradient_norm,
                           double /*step*/, int /*size*/, int /*steps*/, int /*evaluations*/) {
    Descent& descent = *static_cast<Descent*>(self);
    const double gain = std::exchange(descent.last_value, value) - value;
    // Near the minimum, what is left to gain falls as the square of the gradient. A line search for
    // a gain that rounding hides would take many evaluations to fail.
    const double fall = gradient_norm / std::exchange(descent.last_gradient_norm, gradient_norm);
    const bool hidden = gain * fall * fall <= 1e-15 * value;
    descent.idle_steps = gain < 1e-10 * (1 + value) ? descent.idle_steps + 1 : 0;
    return descent.idle_steps == 5 || hidden ? 1 : 0;
  }
};

}  // namespace

void minimise(const Differentiable& function, std::span<double> point) {
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.m = 10;
  settings.epsilon = 0;
  settings.max_iterations = 20'000;
  // The first trial step has length 1, which is far off if the features are very large or small.
  settings.min_step = 1e-300;
  settings.max_step = 1e300;
  settings.max_linesearch = 400;
  const auto size = static_cast<int>(point.size());
  const std::unique_ptr<double, decltype(&lbfgs_free)> moved(lbfgs_malloc(size), lbfgs_free);
  if (!moved) throw std::bad_alloc();
  std::ranges::copy(point, moved.get());
  Descent descent{function, point.size()};
  // A line search that fails has met the limit of rounding, and leaves the last good point.
  const int status = lbfgs(size, moved.get(), nullptr, Descent::evaluate, Descent::has_converged,
                           &descent, &settings);
  if (status == LBFGSERR_OUTOFMEMORY) throw std::bad_alloc();
  if (status == LBFGSERR_MAXIMUMITERATION)
    throw std::runtime_error("the fit does not converge; standardize the features");
  std::copy_n(moved.get(), point.size(), point.begin());
}

}  // namespace askbench
