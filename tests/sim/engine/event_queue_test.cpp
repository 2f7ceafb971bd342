#include "sim/engine/event_queue.hpp"

#include <set>
#include <tuple>

#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(EventQueue, AgreesWithASortedSet) {
  Random random(1, 0, "events");
  EventQueue<int> queue;
  std::set<std::tuple<double, std::uint8_t, int>> plain;
  int sequence = 0;
  for (int turn = 0; turn < 40'000; ++turn) {
    // The queue grows and drains by turns, and coarse delays make many ties.
    if (plain.empty() || random.uniform() < (turn / 2000 % 2 == 0 ? 0.7 : 0.25)) {
      const double delay = 0.25 * static_cast<double>(random.below(8));
      const auto phase = static_cast<std::uint8_t>(random.below(3));
      plain.emplace(queue.now() + delay, phase, sequence);
      queue.push(delay, phase, sequence++);
    } else {
      const auto [time, phase, event] = plain.extract(plain.begin()).value();
      ASSERT_EQ(queue.next_time(), time);
      ASSERT_EQ(queue.pop(), event);
      ASSERT_EQ(queue.now(), time);
    }
    ASSERT_EQ(queue.empty(), plain.empty());
  }
}

}  // namespace
}  // namespace askbench::test
