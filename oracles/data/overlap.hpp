#pragma once

// Finds the rows that several tables share, so that what is scored can be kept from a learner.

#include <optional>
#include <span>
#include <vector>

#include "oracles/data/table.hpp"
#include "sim/inputs.hpp"

namespace askbench {

/// What the user says of the rows of different tables.
struct OverlapRules {
  /// Whether rows with equal features and labels are copies of one row. If it is not said, they
  /// are unless the tables repeat rows of their own as readily.
  std::optional<bool> equal_rows_are_copies{};
  bool shared_groups = true;  ///< Whether a group's name means one group in all the tables.
};

/// The same descriptions, where each that has another's `group_column` reads its groups from it
/// too. A table has that column if it comes from the same file, or ignores one of that name.
std::vector<Parameters> with_shared_groups(std::vector<Parameters> descriptions,
                                           const Inputs& inputs);

struct Overlap {
  /// Entry (i, j) counts the rows of table i that are also rows of table j.
  std::vector<std::vector<std::size_t>> shared_rows;
  /// How many distinct rows were found in two tables by their features and label alone, and what
  /// they were taken for.
  std::size_t copies = 0;
  std::size_t coincidences = 0;
};

/// Gives the tables one set of groups, in which a row is with its own group and with every copy of
/// it, whether that comes by the same file or by another. Tables that have neither groups nor a row
/// in common stay as they are.
Overlap link_tables(std::span<Table> tables, std::span<const Parameters> descriptions,
                    const Inputs& inputs, const OverlapRules& rules);

/// The rows of a table that share no group with a row of `other`. The two must have been linked, or
/// be parts of one table.
Table apart_from(const Table& table, const Table& other);

}  // namespace askbench
