#include "sim/math/ridge/linear_scores.hpp"

#include <stdexcept>

#include "sim/math/columns.hpp"

namespace askbench {

void overflowed() {
  throw std::overflow_error("a score overflowed; scale the features down or raise the ridge");
}

std::unique_ptr<LinearScores> linear_scores(const Matrix& pool, double ridge) {
  if (is_small(pool)) return whitened_scores(pool, ridge);
  return pool.sparse() != nullptr ? sparse_scores(pool, ridge) : screened_scores(pool, ridge);
}

}  // namespace askbench
