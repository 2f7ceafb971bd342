#pragma once

#include <memory>

#include "sim/math/matrix.hpp"

namespace askbench {

/// Each sparse row's coordinates along `count` directions in which the rows mostly lie: a rough
/// latent semantic analysis. `count` is from 1 to `columns`.
std::shared_ptr<const Matrix> topic_coordinates(const SparseRows& rows, std::size_t columns,
                                                std::size_t count);

}  // namespace askbench
