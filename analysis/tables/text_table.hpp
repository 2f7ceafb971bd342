#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/statistics.hpp"
#include "sim/settings/value.hpp"

namespace askbench {

/// Columns padded to line up in a terminal. The first `left` are set left and the others right.
std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left);

/// The mean and its margin, to the second digit of that.
std::string rounded(const Estimate& estimate);

/// The cells of some records, under their keys. Real numbers have four digits.
std::vector<std::vector<std::string>> record_rows(const Value::List& records);
/// Those cells, lined up, with text set left.
std::string aligned_records(const Value::List& records);

/// Text as it is written within XML or HTML, in an element or between quotes.
std::string markup_text(std::string_view text);

/// A line of CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string csv_line(const Value::List& cells);

}  // namespace askbench
