#include "oracles/data/formats/csv/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "oracles/data/formats/format.hpp"
#include "oracles/data/text.hpp"

namespace askbench {

bool CsvRecords::next() {
  while (!rest_.empty()) {
    read_record();
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

inline void CsvRecords::skip_blanks() {
  while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && dialect_.delimiter != '\t')))
    rest_.remove_prefix(1);
}

void CsvRecords::read_record() {
  cells_.clear();
  unescaped_.clear();
  text_ = rest_;
  line_ = next_line_;
  skip_blanks();
  commented_ =
      dialect_.comments != false && rest_.starts_with('#') && !starts_with_formula_error(rest_);
  const bool spaced = dialect_.delimiter == ' ';
  while (true) {
    cells_.push_back(read_cell());
    if (spaced) skip_blanks();
    if (rest_.empty() || ends_line(rest_[0])) break;
    if (cells_.size() > most_columns) {
      throw FormatError(fmt::format("line {}: the limit is {} columns", line_, most_columns));
    }
    if (!spaced) rest_.remove_prefix(1);
    skip_blanks();
  }
  take_line(rest_);
  ++next_line_;
}

std::string_view CsvRecords::read_cell() {
  if (!rest_.starts_with('"') || commented_ || dialect_.quotes == false)
    return take_bare_cell(rest_);
  const std::string_view start = rest_;
  const auto as_stray = [&](std::string_view problem) {
    rest_ = start;
    const std::string_view cell = take_bare_cell(rest_);
    if (dialect_.allows_stray_quotes() && !rest_.empty()) return cell;
    throw FormatError(
        fmt::format("line {}, column {}: {}, or set `quotes = false` if quotes are plain text here",
                    next_line_, cells_.size() + 1, problem));
  };
  std::size_t close = rest_.find('"', 1);
  bool escaped = false;
  for (; close != std::string_view::npos && rest_.substr(close).starts_with("\"\"");
       escaped = true) {
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos)
    return as_stray("a quote is never closed; see if the file is truncated");
  std::string_view cell = rest_.substr(1, close - 1);
  rest_.remove_prefix(close + 1);
  const std::size_t before = rest_.size();
  skip_blanks();
  const bool spaced = dialect_.delimiter == ' ' && rest_.size() < before;
  if (!spaced && !rest_.empty() && rest_[0] != dialect_.delimiter && !ends_line(rest_[0]))
    return as_stray("text follows a closing quote; write a quote inside a cell as \"\"");
  next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
  if (escaped)
    cell = unescaped_.emplace_back(boost::replace_all_copy(std::string(cell), "\"\"", "\""));
  return trimmed(cell);
}

}  // namespace askbench
