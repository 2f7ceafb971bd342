#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "sim/engine/event_queue.hpp"
#include "sim/settings/value.hpp"

namespace askbench {

/// The kinds of event, in the order in which those of one instant happen. Every answer is delivered
/// before the learner is asked to move.
enum class Cue : std::uint8_t { work, answer, arrival, turn };

/// One trial's simulated time: what is still to happen, and who is told of what does.
class Clock {
 public:
  struct Event {
    Cue cue = Cue::turn;
    std::uint32_t note = 0;  ///< Whatever its sender needs to know it again.
  };
  /// Receives each event as a table with `time`, `event` and the event's own fields.
  using Listener = std::function<void(const Value&)>;

  explicit Clock(Listener listener = {}) : listener_(std::move(listener)) {}

  double now() const { return events_.now(); }
  bool idle() const { return events_.empty(); }
  double next_time() const { return events_.next_time(); }
  void schedule(double delay, Cue cue, std::uint32_t note = 0) {
    events_.push(delay, static_cast<std::uint8_t>(cue), {cue, note});
  }
  Event advance() { return events_.pop(); }

  bool traced() const { return static_cast<bool>(listener_); }
  /// The trial must be traced.
  void trace(const char* event, Value::Table fields, const Value::Table& more = {}) const {
    fields.insert(fields.begin(), {{"time", now()}, {"event", event}});
    fields.insert(fields.end(), more.begin(), more.end());
    listener_(std::move(fields));
  }

 private:
  EventQueue<Event> events_;
  Listener listener_;
};

}  // namespace askbench
