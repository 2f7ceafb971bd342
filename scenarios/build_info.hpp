#pragma once

// Defined in a file that the build generates.

#include <string_view>
#include <utility>
#include <vector>

namespace askbench {

std::string_view version();

/// A hash of the sources, the compiler and its options.
std::string_view build_hash();

/// The suites of standard tasks, by name.
std::vector<std::pair<std::string_view, std::string_view>> suites();

}  // namespace askbench
