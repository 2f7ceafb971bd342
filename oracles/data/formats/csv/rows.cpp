#include "oracles/data/formats/csv/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/formats/csv/sample.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

CsvRows::CsvRows(std::string_view text, std::size_t line, const CsvLayout& layout,
                 const ColumnPlan& plan, std::optional<char> decimal)
    : layout_(layout),
      plan_(plan),
      records_(text, layout.delimiter, line),
      numbers_(layout.delimiter, decimal),
      numeric_(layout.first_column() + layout.columns),
      words_(numeric_.size()),
      collectors_(plan.categories.size() + plan.classes.size()) {
  const auto first = static_cast<std::uint32_t>(layout.first_column());
  for (const std::uint32_t column : plan.numbers) numeric_[first + column] = 1;
  for (const auto* columns : {&plan.categories, &plan.classes}) {
    for (const std::uint32_t column : *columns) collected_.push_back(first + column);
  }
}

std::size_t CsvRows::read(std::span<double> values) {
  for (std::size_t rows = 0;; ++rows) {
    double* const row = values.data() + rows * plan_.numbers.size();
    std::span<const std::string_view> cells = words_;
    if (!read_plain_row(row)) {
      if (!next_row()) return rows;
      read_row(row);
      cells = records_.cells();
    }
    for (std::size_t i = 0; i < collectors_.size(); ++i)
      collectors_[i].add(cells[collected_[i]], records_.line());
  }
}

/// Nearly every row is bare cells between delimiters, and its numbers can be parsed where they
/// stand. At anything else this gives up and leaves the row to be split and judged in full.
bool CsvRows::read_plain_row(double* values) {
  if (layout_.blank > 0) return false;
  std::string_view rest = records_.rest();
  if (rest.empty() || rest[0] == '#') return false;
  for (std::size_t cell = 0; cell < numeric_.size(); ++cell) {
    if (cell > 0) {
      if (!rest.starts_with(layout_.delimiter)) return false;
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
  const std::size_t end = numeric_.size();
  while (records_.next()) {
    const auto cells = records_.cells();
    const bool fits = cells.size() >= end &&
                      std::ranges::all_of(cells.subspan(end), &std::string_view::empty) &&
                      std::ranges::all_of(cells.first(layout_.blank), &std::string_view::empty);
    if (records_.commented()) {
      const auto is_number = [](std::string_view cell) { return look_of(cell) == Look::number; };
      if (!fits || cells[end - 1].empty()) continue;
      if (!plan_.numbers.empty() && std::ranges::none_of(cells, is_number)) continue;
      throw FormatError(fmt::format(
          "line {}: this could be a comment or a row; delete it, or put its first cell in quotes",
          records_.line()));
    }
    if (fits) return true;
    throw FormatError(fmt::format("line {}, column {}: found {} cells, expected {}",
                                  records_.line(), std::min(cells.size(), end) + 1, cells.size(),
                                  end));
  }
  return false;
}

void CsvRows::read_row(double* values) {
  for (const std::uint32_t column : plan_.numbers) *values++ = number(column);
}

double CsvRows::number(std::size_t column) {
  const std::size_t cell = layout_.first_column() + column;
  const std::string_view text = records_.cells()[cell];
  const auto value = numbers_.read(text, records_.line(), cell + 1);
  if (value && std::abs(*value) <= types::largest_real) return *value;
  std::string_view advice =
      "; if the column is not a measurement, list it under `label_column`, `ignore` or "
      "`categorical`";
  if (text.find_first_of("0123456789") < 2) advice = " with no unit or thousands mark";
  if (look_of(text) == Look::number)
    advice = value ? " within ±1e100" : " with the `decimal` mark given";
  if (look_of(text) == Look::missing)
    advice = "; fill in or remove missing values, or `ignore` the column";
  throw FormatError(
      fmt::format("{}: found {}, expected a number{}", place(records_.line(), column),
                  text.empty() ? "an empty cell" : fmt::format("\"{}\"", printable(text)), advice));
}

/// Counted from 1, as an editor or a spreadsheet shows it.
std::string CsvRows::place(std::size_t line, std::size_t column) const {
  return fmt::format(
      "line {}, column {}{}", line, layout_.first_column() + column + 1,
      layout_.names.empty() ? "" : fmt::format(" ({})", printable(layout_.names[column])));
}

void CsvRows::append(const CsvRows& next) {
  numbers_.append(next.numbers_);
  for (std::size_t i = 0; i < collectors_.size(); ++i) collectors_[i].append(next.collectors_[i]);
}

void CsvRows::finish(Content& content) && {
  numbers_.check();
  for (std::size_t i = 0; i < collectors_.size(); ++i) {
    const bool category =
        i < plan_.categories.size();  // There a missing value is one more outcome.
    if (const auto line = category ? std::nullopt : collectors_[i].first_missing()) {
      throw FormatError(place(*line, collected_[i] - layout_.first_column()) +
                        ": the value is missing");
    }
    (category ? content.categories : content.class_columns)
        .push_back(std::move(collectors_[i]).finish(numbers_.decimal_comma()));
  }
}

}  // namespace askbench
