#pragma once

#include <span>
#include <vector>

#include "oracles/data/table.hpp"
#include "sim/inputs.hpp"

namespace askbench {

/// Reads tables that are to be compared, and keeps the rows that `rows`, `where` and `missing`
/// leave.
///
/// A column, and a class, then means the same in all of them: named columns are matched by name,
/// LIBSVM files are padded to one width, and categories are encoded one-hot after the numbers.
/// Under `missing = "mean"` a missing number is left as NaN, to be filled in from rows that are not
/// scored.
std::vector<Table> read_tables(std::span<const Parameters> descriptions, const Inputs& inputs);

/// A table whose columns are all outcomes, to be compared and not encoded.
struct OutcomeTable {
  Table rows;  ///< Without features. Its groups are as the file spells them.
  std::vector<std::string> names;
  std::vector<Labels> outcomes;  ///< Of all the rows of the file.
};

/// Reads a table that says `categorical = true`.
OutcomeTable read_outcome_table(const Parameters& description, const Inputs& inputs);

}  // namespace askbench
