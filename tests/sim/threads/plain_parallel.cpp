// The parallel loops on plain threads, for the tests that run under ThreadSanitizer. It cannot see
// how an uninstrumented oneTBB orders its work, and would report races that are not there.

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

std::size_t allowed_threads = 1;

}  // namespace

void for_each_block(std::size_t count, std::size_t block,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(allowed_threads);
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t begin = next.fetch_add(block); begin < count; begin = next.fetch_add(block))
        work(begin, std::min(count, begin + block));
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

std::size_t thread_count() { return allowed_threads; }

void with_threads(std::size_t threads, const std::function<void()>& work) {
  allowed_threads = threads;
  work();
}

}  // namespace askbench
