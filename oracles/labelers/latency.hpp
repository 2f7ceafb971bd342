#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/inputs.hpp"
#include "sim/random.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// How long a labeler takes over an answer.
struct Latency {
  static Type type();
  static Latency from(const Value& setting, const Inputs& inputs);

  std::function<double(Random&)> draw;
  std::optional<double> constant{};
};

struct Content;

/// Each row's time in one of the categories of the file at `path`.
std::vector<double> durations(const Content& content, std::size_t column, const Value& path);

/// The part of each day in which a labeler takes on work.
class Hours {
 public:
  /// `hours` is [start, end], or not given for all day.
  Hours(const Value& hours, double day);

  bool all_day() const { return length_ >= day_; }
  /// How long it is until a shift starts; 0 within one.
  double wait(double now) const;
  /// Numbers the shifts.
  double shift(double now) const;

 private:
  double start_ = 0;
  double length_;
  double day_;
};

}  // namespace askbench
