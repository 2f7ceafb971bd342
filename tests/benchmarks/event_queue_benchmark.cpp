// The hold model: each event that happens schedules another after an exponential delay.

#include <benchmark/benchmark.h>

#include <cmath>
#include <functional>
#include <queue>

#include "sim/engine/event_queue.hpp"
#include "sim/random.hpp"

namespace askbench {
namespace {

/// Drawn beforehand, so that only the queue is timed, and too many for branches to be learnt.
class Delays {
 public:
  Delays() {
    Random random(1, 0, "delays");
    for (double& delay : delays_) delay = -std::log1p(-random.uniform());
  }
  double next() { return delays_[next_++ % count]; }

 private:
  static constexpr std::size_t count = std::size_t{1} << 18U;
  std::vector<double> delays_ = std::vector<double>(count);
  std::size_t next_ = 0;
};

void event_queue(benchmark::State& state) {
  Delays delays;
  EventQueue<std::uint64_t> queue;
  for (std::int64_t i = 0; i < state.range(0); ++i) queue.push(delays.next(), 0, i);
  for ([[maybe_unused]] auto iteration : state) queue.push(delays.next(), 0, queue.pop());
  benchmark::DoNotOptimize(queue.now());
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(event_queue)->Arg(2)->Arg(1000)->Arg(100'000);

void priority_queue_of_functions(benchmark::State& state) {
  struct Event {
    double time;
    std::uint64_t sequence;
    std::function<void()> action;

    bool operator<(const Event& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };
  Delays delays;
  std::priority_queue<Event> queue;
  std::uint64_t sequence = 0;
  std::uint64_t happened = 0;
  const auto schedule = [&](double now) {
    queue.push({now + delays.next(), sequence++, [&] { ++happened; }});
  };
  for (std::int64_t i = 0; i < state.range(0); ++i) schedule(0);
  for ([[maybe_unused]] auto iteration : state) {
    const double now = queue.top().time;
    queue.top().action();
    queue.pop();
    schedule(now);
  }
  benchmark::DoNotOptimize(happened);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(priority_queue_of_functions)->Arg(2)->Arg(1000)->Arg(100'000);

}  // namespace
}  // namespace askbench
