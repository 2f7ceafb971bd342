#pragma once

// Parquet is read by pyarrow, which only the Python package can call.

#include "oracles/data/formats/archive.hpp"

namespace askbench {

using ParquetOpener = std::unique_ptr<Archive> (*)(const Bytes& bytes);

/// The Python package calls this as it is imported.
void set_parquet_opener(ParquetOpener opener) noexcept;

bool is_parquet(std::string_view bytes);

/// Throws a FormatError if no opener has been set.
std::unique_ptr<Archive> open_parquet(const Bytes& bytes);

}  // namespace askbench
