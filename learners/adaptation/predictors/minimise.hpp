#pragma once

#include <functional>
#include <span>

namespace askbench {

/// Returns a function's value at a point, and writes its gradient. It must not throw.
using Differentiable =
    std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// Moves a point to the minimum of a smooth convex function, by libLBFGS. It stops once five steps
/// running have each gained less than 1e-10 of the value, or rounding would hide any further gain.
/// Throws if 20,000 steps are not enough.
void minimise(const Differentiable& function, std::span<double> point);

}  // namespace askbench
