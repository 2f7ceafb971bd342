#pragma once

#include <filesystem>

#include "analysis/results.hpp"
#include "analysis/storage/atomic_file.hpp"

namespace askbench {

/// The layout is described in docs/results.md. All of these must be called from one thread.
inline constexpr std::int64_t results_format_version = 2;

/// The bytes of a results file in which no metric has been given values.
std::string results_skeleton(const Results& results);

/// Writes all the results, a block at a time, and syncs the file.
void write_results(const Results& results, const TemporaryFile& file);

/// Opens a file, whose values are then read as they are asked for. Throws an InputError if it is
/// not a results file that this version can read.
Results read_results(const std::filesystem::path& path);

bool looks_like_results(const std::filesystem::path& path);

}  // namespace askbench
