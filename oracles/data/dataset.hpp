#pragma once

#include "oracles/data/table.hpp"
#include "sim/inputs.hpp"
#include "sim/random.hpp"

namespace askbench {

/// A data table that has been read and resampled, but to which nothing has been fitted yet. The
/// first call reads files, and is not thread-safe.
Table draw_unfitted_table(const Parameters& description, const Inputs& inputs,
                          const Streams& streams);

/// A data table as a trial sees it: read, resampled, filled and transformed. Unless it asks
/// `per_trial`, one table serves every trial and sweep point. The first call reads files, and is
/// not thread-safe.
Table draw_table(const Parameters& description, const Inputs& inputs, const Streams& streams);

}  // namespace askbench
