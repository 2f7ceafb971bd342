#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "sim/series.hpp"

namespace askbench {

class Record;

/// One writer's access to the record of a trial. It can set only what that writer has declared.
class Recorder {
 public:
  /// Where several write in one role, as monitors do, `declared` has the series of this one.
  Recorder(Record& record, Writer writer, std::optional<std::span<const Series>> declared = {})
      : record_(record), writer_(writer), declared_(declared) {}

  /// All that the scenario records.
  std::span<const Series> series() const;
  /// Whether the scenario records this series, for those that are costly to evaluate.
  bool wants(std::string_view name) const;
  /// Sets a series at the current checkpoint. One that the scenario does not record is dropped.
  void set(std::string_view name, double value);
  /// Sets a series at an earlier checkpoint, once hindsight has told its value.
  void set_at(std::size_t checkpoint, std::string_view name, double value);

  /// Whether the scenario keeps this detail: a list of any length, such as the items queried.
  bool keeps(std::string_view detail) const;
  /// Adds a value to a detail, as only the referee may. One that is not kept is dropped.
  void keep(std::string_view detail, double value);

 private:
  Record& record_;
  Writer writer_;
  std::optional<std::span<const Series>> declared_;
};

}  // namespace askbench
