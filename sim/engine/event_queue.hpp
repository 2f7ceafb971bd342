#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace askbench {

/// The events still to happen, ordered by (time, phase, order of insertion), and the clock.
///
/// A heap of four children to a node. The three keys are packed into one integer, so that the least
/// child is found without a branch to mispredict.
template <class Event>
class EventQueue {
 public:
  bool empty() const { return size_ == 0; }
  /// The time of the event last popped.
  double now() const { return now_; }
  /// The time of the next event. The queue must not be empty.
  double next_time() const { return std::bit_cast<double>(std::uint64_t(keys_[0] >> 64U)); }

  /// Schedules an event `delay` >= 0 from now.
  void push(double delay, std::uint8_t phase, const Event& event) {
    if (size_ + arity >= keys_.size()) {
      keys_.resize(2 * (size_ + arity), never);
      events_.resize(keys_.size());
    }
    // Doubles that are not negative order as their bits do.
    const Key time = std::bit_cast<std::uint64_t>(now_ + delay);
    rise(size_++, time << 64U | std::uint64_t{phase} << 56U | sequence_++, event);
  }

  /// Removes the next event and advances the clock to it.
  Event pop() {
    now_ = next_time();
    const Event next = events_[0];
    const Key last = keys_[--size_];
    keys_[size_] = never;
    if (size_ == 0) return next;
    // The last event nearly always belongs near the bottom: sink the hole there, then let it rise.
    std::size_t hole = 0;
    for (std::size_t first = 1; first < size_; first = arity * hole + 1) {
      const std::size_t child = earlier(earlier(first, first + 1), earlier(first + 2, first + 3));
      keys_[hole] = keys_[child];
      events_[hole] = events_[child];
      hole = child;
    }
    rise(hole, last, events_[size_]);
    return next;
  }

 private:
  using Key = __uint128_t;
  static constexpr std::size_t arity = 4;
  static constexpr Key never = ~Key{0};  // Pads the last node's children.

  std::size_t earlier(std::size_t a, std::size_t b) const {
    return a + (b - a) * static_cast<std::size_t>(keys_[b] < keys_[a]);
  }

  void rise(std::size_t hole, Key key, Event event) {
    while (hole > 0 && key < keys_[(hole - 1) / arity]) {
      const std::size_t parent = (hole - 1) / arity;
      keys_[hole] = keys_[parent];
      events_[hole] = events_[parent];
      hole = parent;
    }
    keys_[hole] = key;
    events_[hole] = event;
  }

  std::vector<Key> keys_;
  std::vector<Event> events_;
  std::size_t size_ = 0;
  std::uint64_t sequence_ = 0;
  double now_ = 0;
};

}  // namespace askbench
