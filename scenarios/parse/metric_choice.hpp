#pragma once

#include <set>
#include <span>
#include <vector>

#include "sim/recorder.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// Adds series to a list, each name once. One is usual if anyone who offers it says so.
void offer_series(std::vector<Series>& offered, std::span<const Series> more);

/// What is recorded at every point of a sweep, given what each offers: the series that `metrics`
/// names, where a final * stands for any ending, or else those that are usual at some point; and
/// in either case those that are `needed`.
std::vector<Series> chosen_series(std::span<const std::vector<Series>> offers,
                                  const Parameters& scenario, const std::set<std::string>& needed);

}  // namespace askbench
