#include "sim/threads/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace askbench {

void for_each_block(std::size_t count, std::size_t block,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  if (count == 0) return;
  if (count <= block) {
    work(0, count);
    return;
  }
  // Otherwise an exception in an enclosing loop would cancel this one, which would return half
  // done.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  // Otherwise a thread that waits here could start another trial in the middle of its own.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        std::size_t{0}, (count + block - 1) / block,
        [&](std::size_t index) { work(index * block, std::min(count, (index + 1) * block)); }, own);
  });
}

std::size_t thread_count() {
  return std::min(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                  tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void with_threads(std::size_t threads, const std::function<void()>& work) {
  if (threads == 0) threads = static_cast<std::size_t>(tbb::info::default_concurrency());
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

}  // namespace askbench
