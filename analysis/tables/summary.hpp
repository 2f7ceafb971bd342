#pragma once

#include <string>

#include "analysis/reading.hpp"

namespace askbench {

// Each metric's mean over the trials at a reading, with Student's 95% interval, for each sweep
// point and learner. Where some trials are unfinished and have no value, there is no mean; that of
// the others is given apart.

/// For people: a row for each learner and a column for each metric.
std::string summary_table(const Results& results, const Reading& reading = {},
                          const Replay& replay = {});
std::string summary_latex(const Results& results, const Reading& reading = {},
                          const Replay& replay = {});
/// The cells of those two for the final values, under their headings.
std::vector<std::vector<std::string>> summary_rows(const Results& results);

/// For programs: a record for each learner and metric, at full precision.
std::string summary_csv(const Results& results, const Reading& reading = {},
                        const Replay& replay = {});
std::string summary_json(const Results& results, const Reading& reading = {},
                         const Replay& replay = {});

/// The first few failed trials with their causes, a line each; empty if none failed.
std::string describe_failures(const Results& results);

}  // namespace askbench
