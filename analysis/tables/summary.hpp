#pragma once

#include <string>

#include "analysis/results.hpp"

namespace askbench {

// Each metric's mean over the trials at a reading, with its 95% interval, for each sweep
// point and learner. Trials that failed or are missing are counted, and left out of the means.

/// For people: a row for each learner and a column for each metric.
std::string summary_table(const Results& results, const Reading& reading = {});
std::string summary_latex(const Results& results, const Reading& reading = {});
/// The cells of those two, under their headings.
std::vector<std::vector<std::string>> summary_rows(const Results& results,
                                                   const Reading& reading = {});

/// For programs: a record for each learner and metric, at full precision.
std::string summary_csv(const Results& results, const Reading& reading = {});
std::string summary_json(const Results& results, const Reading& reading = {});

/// The first few failed trials with their causes, a line each; empty if none failed.
std::string describe_failures(const Results& results);

}  // namespace askbench
