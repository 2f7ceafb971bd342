#pragma once

#include <string_view>

namespace askbench {

class Registry;

/// Registers the search, adaptation and cover families.
void add_builtin_families(Registry& registry);

/// The text of scenarios/starters/FAMILY.toml. It is defined in a file that the build generates.
std::string_view builtin_starter(std::string_view family);

}  // namespace askbench
