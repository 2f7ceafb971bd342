#pragma once

#include "oracles/data/formats/archive.hpp"

namespace askbench {

/// Whether these are the arrays that `scipy.sparse.save_npz` writes.
bool is_scipy_sparse(const std::vector<std::string>& names);

/// Reads its CSR, CSC and COO forms. Repeated entries add up, as they do in SciPy.
Cells read_scipy_sparse(const Archive& archive);

}  // namespace askbench
