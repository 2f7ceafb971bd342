#pragma once

// Signs that a column says which row is which. Such a column is no feature: in a file that is
// sorted by class, it gives the class away.

#include <cstdint>
#include <string_view>
#include <vector>

#include "oracles/data/labels.hpp"
#include "sim/math/matrix.hpp"

namespace askbench {

/// Whether a header is one that ids and names have, such as `id`, `PassengerId` or `file name`.
bool is_id_header(std::string_view header);

/// The columns that number the rows: whole numbers that only rise, only fall, or are a run without
/// gaps in any order. With fewer than 20 rows that may be chance, and there are none.
std::vector<std::uint32_t> columns_that_number_rows(const Matrix& matrix);

/// Whether nine in ten rows have a value of their own. That takes 8 rows to tell, or 4 in a file's
/// first column, where names usually are.
bool names_rows(const Labels& column, bool is_first);

}  // namespace askbench
