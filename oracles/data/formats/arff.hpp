#pragma once

#include "oracles/data/formats/format.hpp"

namespace askbench {

/// Whether the first thing after any comments is a declaration of Weka's ARFF format.
bool is_arff(std::string_view bytes);

/// Reads dense and sparse rows. The format does not say which attribute is the class.
Content read_arff(std::string_view bytes, const Request& request);

}  // namespace askbench
