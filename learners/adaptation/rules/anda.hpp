#pragma once

#include "sim/registry.hpp"

namespace askbench {

/// The descriptor, with the parameters added that every variant of ANDA has.
Descriptor described_as_anda(Descriptor descriptor);

}  // namespace askbench
