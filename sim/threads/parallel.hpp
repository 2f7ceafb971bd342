#pragma once

#include <cstddef>
#include <functional>

namespace askbench {

/// Calls `work(begin, end)` for each consecutive block of `block` indices below `count`, in
/// parallel. The blocks do not depend on the number of threads, so neither need the result.
void for_each_block(std::size_t count, std::size_t block,
                    const std::function<void(std::size_t, std::size_t)>& work);

/// How many threads such a loop may use.
std::size_t thread_count();

/// Runs `work` with at most this many threads under it; 0 means every CPU allotted to the process.
void with_threads(std::size_t threads, const std::function<void()>& work);

}  // namespace askbench
