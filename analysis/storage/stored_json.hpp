#pragma once

#include "analysis/results.hpp"

namespace askbench {

/// A text of the provenance that holds a JSON object, or an empty table if there is none. A null
/// is a value that is not given.
Value stored_json(const Results& results, const std::string& name);

}  // namespace askbench
