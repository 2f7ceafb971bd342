#pragma once

#include <memory>

#include "sim/registry.hpp"

namespace askbench {

/// The declaration of `plugins`.
Parameter plugins_parameter();

/// A registry with the components of a scenario's plugins added, each stamped with its code's hash.
/// Without plugins, it refers to the one given. `imports`, a table, is given an entry for each
/// plugin that imports other files: their hashes, by their paths from the plugin's folder.
std::shared_ptr<const Registry> with_plugins(const Registry& registry, const Value& written,
                                             Value* imports = nullptr);

}  // namespace askbench
