#pragma once

#include <vector>

#include "sim/settings/parameters.hpp"

namespace askbench {

/// How a change sets in: abruptly, gradually, or again and again.
struct Schedule {
  double start = 0;
  double over = 0;   ///< Unless 0, how long each switch takes.
  double every = 0;  ///< Unless 0, how long it is from one switch, on or off, to the next.
  bool by_time = false;

  /// The declarations of `after`, `over` and `every`.
  static std::vector<Parameter> parameters();
  /// From a table with those keys, and perhaps `at`, a time that stands in for `after`.
  static Schedule from(const Parameters& table);

  /// How far the change holds, from 0 to 1, once so many rounds or so much time have passed.
  double weight(double passed) const;
};

/// From some point on, a trial's rounds come from an oracle with these parameters.
struct Change {
  Schedule schedule;
  Parameters oracle;
};

}  // namespace askbench
