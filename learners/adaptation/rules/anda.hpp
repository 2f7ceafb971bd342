#pragma once

#include "sim/protocols/adaptation.hpp"
#include "sim/registry.hpp"

namespace askbench {

/// The descriptor, with the parameters added that every variant of ANDA has.
Descriptor described_as_anda(Descriptor descriptor);

/// Target rows, given in rising order, in an order that owes nothing to a file. That is the order
/// of ties, unless the rows are shuffled already: then they stay in order, which is faster to read.
std::vector<Item> in_random_order(std::vector<Item> rows, const Briefing<Adaptation>& briefing);

}  // namespace askbench
