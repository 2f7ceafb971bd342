#pragma once

#include <functional>

#include "analysis/storage/stored_inventory.hpp"

namespace askbench {

/// Receives a line for the user.
using Notify = std::function<void(const std::string&)>;

/// Names the damaged parts that an inventory found, and removes them.
void discard_damaged(const StoredInventory& found, const Notify& notify);

/// Writes what the results file and its parts hold of a layout into a new results file, renames
/// that into place, removes the parts, and opens it. Unless `overwrite` is set, it refuses to drop
/// anything from the file, and leaves alone the parts that belong to something else.
Results merge(const PartsFolder& parts, const Results& layout, bool overwrite,
              const Notify& notify);

}  // namespace askbench
