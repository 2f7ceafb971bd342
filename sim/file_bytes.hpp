#pragma once

// A run must see one version of each file: the one whose hash names its results. A small file is
// copied into memory, where nothing can change it. A large one is mapped, which shares its memory
// with other processes but lets a writer's changes show through, so it is watched.

#include "sim/inputs.hpp"

namespace askbench {

/// A file of up to this many bytes is always copied.
inline constexpr std::size_t most_copied_bytes = std::size_t{32} << 20U;

/// Throws an InputError if these bytes, from `map_file`, may no longer be what they were at first.
/// If it returns, all that was read from them before the call is the original.
void refuse_if_changed(const Bytes& file);

/// The same for every file that was read through `inputs`. Call it between computing a result and
/// storing or showing it. It is thread-safe, and costs one system call for each mapped file.
void refuse_if_changed(const Inputs& inputs);

/// Whether any file is mapped in this process.
bool any_file_is_mapped();

}  // namespace askbench
