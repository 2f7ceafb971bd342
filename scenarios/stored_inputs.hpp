#pragma once

// The plugins and data files with which the scenario of a results file is played again. In both
// functions, `original` is that scenario as stored, and `written` has the user's settings applied.

#include "analysis/results.hpp"
#include "sim/inputs.hpp"

namespace askbench {

/// Refuses the scenario unless the user has named a copy of each plugin and of no other. A copy
/// must have the stored hash, and so must each file that it imported. Nothing is run.
void vet_plugins(Value& written, const Value& original, const Results& results);

/// Points each data path at a file that has the stored hash: the one that the user set, or else the
/// one at the stored path, or else one near the results file. Refuses a path that has none.
void locate_data(Value& written, const Value& original, const Results& results,
                 const Inputs& inputs);

}  // namespace askbench
