#pragma once

#include "python/bridge.hpp"

namespace askbench::python {

/// The built-in components and these Python classes. It can load Python plugins too.
std::shared_ptr<Registry> registry_with(const py::list& classes);

}  // namespace askbench::python
