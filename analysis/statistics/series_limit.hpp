#pragma once

#include <optional>

#include "analysis/checks/formula.hpp"
#include "analysis/results.hpp"

namespace askbench {

/// The upper end of a series' declared range, worked out from the constants that results store.
class SeriesLimit {
 public:
  SeriesLimit(const Results& results, const Series& series);

  /// NaN if the series declares none, or the results lack a constant, as those of format 1 do.
  double at(std::size_t point, double step);

 private:
  double constant(std::size_t point, const std::string& name) const;

  std::optional<Formula> formula_;
  Value::List constants_;  ///< Those of the first point, and then what differs at each other.
};

}  // namespace askbench
