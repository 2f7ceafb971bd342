#pragma once

#include <memory>

#include "sim/registry.hpp"

namespace askbench {

/// The declaration of `plugins`.
Parameter plugins_parameter();

/// A registry with the components of a scenario's plugins added, each stamped with its code's hash.
/// Without plugins, it refers to the one given.
std::shared_ptr<const Registry> with_plugins(const Registry& registry, const Value& written);

}  // namespace askbench
