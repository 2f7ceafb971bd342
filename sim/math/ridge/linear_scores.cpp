#include "sim/math/ridge/linear_scores.hpp"

#include <cmath>
#include <stdexcept>

#include "sim/math/columns.hpp"
#include "sim/math/ridge/ridge_factor.hpp"

namespace askbench {

void overflowed() {
  throw std::overflow_error("a score overflowed; scale the features down or raise the ridge");
}

std::unique_ptr<LinearScores> linear_scores(const Matrix& pool, double ridge, TieOrder ties) {
  if (is_small(pool) && std::pow(row_lengths(pool).longest, 2) <= worst_cancellation * ridge)
    return whitened_scores(pool, ridge, ties);
  return pool.sparse() != nullptr ? sparse_scores(pool, ridge, ties)
                                  : screened_scores(pool, ridge, ties);
}

}  // namespace askbench
