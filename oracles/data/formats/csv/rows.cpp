#include "oracles/data/formats/csv/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/settings/value_text.hpp"

namespace askbench {

CsvRows::CsvRows(std::string_view text, std::size_t line, const CsvLayout& layout,
                 const ColumnPlan& plan, const Request& request)
    : layout_(layout),
      plan_(plan),
      records_(text, layout.dialect, line),
      numbers_(layout.dialect.delimiter, request.decimal),
      numeric_(layout.first_column() + layout.columns),
      words_(numeric_.size()),
      collected_(collected_columns(plan)),
      worded_(layout.columns),
      wants_index_(request.wants_keys && layout.indexed) {
  const auto first = static_cast<std::uint32_t>(layout.first_column());
  for (const std::uint32_t column : plan.numbers) numeric_[first + column] = 1;
  for (std::uint32_t& column : collected_) column += first;
  if (wants_index_) collected_.push_back(first - 1);
  collectors_.resize(collected_.size());
}

std::size_t CsvRows::read(std::span<double> values) {
  for (std::size_t rows = 0;; ++rows) {
    double* row = values.data() + rows * plan_.numbers.size();
    std::span<const std::string_view> cells = words_;
    if (!read_plain_row(row)) {
      if (!next_row()) return rows;
      for (const std::uint32_t column : plan_.numbers) *row++ = number(column);
      cells = records_.cells();
    }
    if (plan_.numbers.empty() || lacks_numbers_) refuse_repeated_header(cells);
    for (std::size_t i = 0; i < collectors_.size(); ++i) collectors_[i].add(cells[collected_[i]]);
    lines_.add(records_.line());
  }
}

/// Nearly every row is bare cells between delimiters, and its numbers can be parsed where they
/// stand. At anything else this gives up and leaves the row to be split and judged in full.
[[gnu::flatten]] bool CsvRows::read_plain_row(double* values) {
  if (layout_.blank > 0) return false;
  std::string_view rest = records_.rest();
  if (rest.empty() || rest[0] == '#') return false;
  for (std::size_t cell = 0; cell < numeric_.size(); ++cell) {
    if (cell > 0) {
      if (!rest.starts_with(layout_.dialect.delimiter)) return false;
      rest.remove_prefix(1);
    }
    if (numeric_[cell] != 0) {
      if (!numbers_.take_plain(rest, *values++)) return false;
    } else if (words_[cell] = records_.take_plain_cell(rest); words_[cell].empty()) {
      return false;
    }
  }
  return records_.end_plain_record(rest);
}

bool CsvRows::next_row() {
  while (records_.next()) {
    if (records_.commented() && is_comment()) continue;
    if (records_.spans_lines()) refuse_swallowed_rows();
    const auto cells = records_.cells();
    if (fits(cells)) return true;
    const std::size_t line = records_.line();
    throw FormatError(
        fmt::format("line {}, column {}: found {} cells, expected {}{}", line,
                    std::min(cells.size(), numeric_.size()) + 1, cells.size(), numeric_.size(),
                    line == layout_.first_line && layout_.names.empty()
                        ? fmt::format("; if this line is no row, set `skip = {}`", line)
                        : ""));
  }
  return false;
}

bool CsvRows::fits(std::span<const std::string_view> cells) const {
  return cells.size() >= numeric_.size() &&
         std::ranges::all_of(cells.subspan(numeric_.size()), &std::string_view::empty) &&
         std::ranges::all_of(cells.first(layout_.blank), &std::string_view::empty);
}

/// A line that starts with # is a comment only if it could not be a row.
bool CsvRows::is_comment() const {
  if (layout_.dialect.comments == true) return true;
  CsvRecords as_row(records_.own_text(), {layout_.dialect.delimiter, layout_.dialect.quotes, false},
                    0);
  try {
    as_row.next();
  } catch (const FormatError&) {
    return true;
  }
  const auto cells = as_row.cells();
  if (!fits(cells)) return true;
  if (layout_.has_numbers && std::ranges::count(cells, Look::number, look_of) == 0) return true;
  // A row that was commented out would have a cell after its #.
  if (cells[0] == "#" && numeric_[0] == 0 && layout_.has_numbers) return false;
  throw FormatError(
      fmt::format("line {}: this could be a comment or a row; say which with `comments = true` or "
                  "`comments = false`",
                  records_.line()));
}

/// Two stray quotes, such as marks for inches, would make one cell of the rows between them.
void CsvRows::refuse_swallowed_rows() const {
  const CsvDialect& dialect = layout_.dialect;
  if (dialect.quotes) return;
  const auto cells = records_.cells();
  const auto is_number = [](std::string_view cell) { return look_of(cell) == Look::number; };
  if (!dialect.allows_stray_quotes() && std::ranges::none_of(cells, is_number)) return;
  for (CsvRecords lines(records_.own_text(), {dialect.delimiter, false, false}, 0); lines.next();) {
    if (!fits(lines.cells())) return;
    if (!dialect.allows_stray_quotes() &&
        !std::ranges::equal(lines.cells(), cells, {}, is_number, is_number))
      return;
  }
  throw FormatError(
      fmt::format("line {}: a quote opens a cell that spans lines, each of which could be a row; "
                  "set `quotes = false` if they are rows, or else `quotes = true`",
                  records_.line()));
}

/// Files that were joined end to end repeat their header.
void CsvRows::refuse_repeated_header(std::span<const std::string_view> cells) const {
  const std::vector<std::string>& names = layout_.names;
  if (names.empty() ||
      !std::ranges::equal(cells.subspan(layout_.first_column(), names.size()), names))
    return;
  if (std::ranges::count(names, Look::word, look_of) > 0)
    throw FormatError(fmt::format("line {}: this repeats the header; delete it", records_.line()));
}

double CsvRows::number(std::size_t column) {
  const std::size_t cell = layout_.first_column() + column;
  const std::string_view text = records_.cells()[cell];
  const auto value = numbers_.read(text, records_.line(), cell + 1);
  if (value && std::abs(*value) <= types::largest_real) return *value;
  const Look look = look_of(text);
  if (look == Look::number) {
    throw FormatError(fmt::format(
        "line {}, column {}{}: found \"{}\", expected a number {}", records_.line(), cell + 1,
        layout_.names.empty() ? "" : fmt::format(" ({})", printable(layout_.names[column])),
        printable(text), value ? "within ±1e100" : "with the `decimal` mark given"));
  }
  if (look == Look::word) worded_[column] = true;
  lacks_numbers_ = true;
  return NAN;
}

void CsvRows::append(const CsvRows& next) {
  numbers_.append(next.numbers_);
  for (std::size_t i = 0; i < collectors_.size(); ++i) collectors_[i].append(next.collectors_[i]);
  lines_.append(next.lines_);
  for (std::size_t j = 0; j < worded_.size(); ++j) worded_[j] = worded_[j] || next.worded_[j];
  lacks_numbers_ = lacks_numbers_ || next.lacks_numbers_;
}

Content CsvRows::finish() && {
  numbers_.check();
  std::vector<Labels> collected;
  collected.reserve(collectors_.size());
  for (LabelCollector& collector : collectors_)
    collected.push_back(std::move(collector).finish(numbers_.decimal_comma()));
  std::optional<KeyColumn> index;
  if (wants_index_) index = {"", false, std::move(collected.back())};
  Content content = content_by_plan(plan_, std::move(collected));
  if (index) content.keys.push_back(std::move(*index));
  content.rows = lines_.size();
  content.lines = std::move(lines_);
  content.may_lack_numbers = lacks_numbers_;
  content.layout = layout_.describe();
  return content;
}

}  // namespace askbench
