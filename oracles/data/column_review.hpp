#pragma once

#include <vector>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/stored_table.hpp"

namespace askbench {

/// The rows of a table that are used: those that `rows` and `where` keep, less those that `missing`
/// drops.
///
/// First it refuses the columns that need a decision: those that look like ids, hold words, lack
/// values, or have similar spellings. One message lists them all, with the keys that settle them.
std::vector<std::uint32_t> reviewed_rows(const StoredTable& stored, const Parameters& description,
                                         const ClassRules& rules);

}  // namespace askbench
