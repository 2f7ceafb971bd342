#pragma once

#include <string>
#include <vector>

namespace askbench {

/// A tabular that needs no package, with notes beneath it. The first row has the headings, and the
/// first `left` columns are set left.
std::string latex_table(const std::vector<std::vector<std::string>>& rows, std::size_t left,
                        const std::vector<std::string>& notes);

}  // namespace askbench
