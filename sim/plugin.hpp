#pragma once

// All that a plugin needs to include.

#include "sim/interface_version.hpp"
#include "sim/protocols/adaptation.hpp"
#include "sim/protocols/cover.hpp"
#include "sim/protocols/search.hpp"
#include "sim/registry.hpp"

/// Starts the function in which a shared library registers its components:
///
///     ASKBENCH_PLUGIN(registry) { registry.add_learner<Search, Mine>({.name = "mine", ...}); }
#define ASKBENCH_PLUGIN(registry)                                              \
  extern "C" [[gnu::visibility("default")]] const char* askbench_interface() { \
    return ASKBENCH_INTERFACE;                                                 \
  }                                                                            \
  extern "C" [[gnu::visibility("default")]] void askbench_register(askbench::Registry&(registry))
