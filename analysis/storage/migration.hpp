#pragma once

#include "analysis/results.hpp"

namespace askbench {

/// Fills in what results of format 1 left unsaid, and leaves every stored value as it is. Later
/// results are not touched.
void migrate(Results& results);

}  // namespace askbench
