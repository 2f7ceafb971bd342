#pragma once

// What must be known of a MAT file before matio sees it.

#include <string_view>

namespace askbench {

/// A MAT file of version 7.3 is also an HDF5 file, so ask this first.
bool is_mat(std::string_view bytes);

/// Throws a FormatError if a file of version 5 is cut short, or a variable fails its checksum.
/// matio notices neither, and would give wrong values or pass over the variable.
void refuse_damaged_mat(std::string_view bytes);

}  // namespace askbench
