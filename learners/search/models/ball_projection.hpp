#pragma once

#include <span>

#include "sim/math/ridge/ridge.hpp"

namespace askbench {

/// Moves theta to the nearest point, in the norm of the regression's V, whose length is at most
/// `bound`. It needs only products with V, and so no d x d matrix.
void project_onto_ball(const Ridge& metric, double bound, std::span<double> theta);

}  // namespace askbench
