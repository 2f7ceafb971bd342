#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/data/formats/columns.hpp"
#include "oracles/data/formats/csv/layout.hpp"
#include "oracles/data/formats/csv/numbers.hpp"
#include "oracles/data/formats/csv/records.hpp"

namespace askbench {

/// Reads a stretch of the rows of a table whose layout is known.
class CsvRows {
 public:
  /// `line` is the number of the text's first line. The layout and the plan must outlive this.
  CsvRows(std::string_view text, std::size_t line, const CsvLayout& layout, const ColumnPlan& plan,
          const Request& request);

  /// Writes the rows' numbers one after another, and returns how many rows there were.
  std::size_t read(std::span<double> values);
  /// Takes on what the next stretch has found.
  void append(const CsvRows& next);
  /// For each of the table's columns, whether it was to be read as numbers but has a word. If any
  /// has, what was read is of no use.
  const std::vector<bool>& worded() const { return worded_; }
  /// Makes the checks that need the whole file, and gives all but the numbers.
  Content finish() &&;

 private:
  bool read_plain_row(double* values);
  bool next_row();
  bool fits(std::span<const std::string_view> cells) const;
  bool is_comment() const;
  void refuse_swallowed_rows() const;
  void refuse_repeated_header(std::span<const std::string_view> cells) const;
  double number(std::size_t column);

  const CsvLayout& layout_;
  const ColumnPlan& plan_;
  CsvRecords records_;
  CsvNumbers numbers_;
  std::vector<std::uint8_t> numeric_;    ///< For each cell of a row, whether it is a number.
  std::vector<std::string_view> words_;  ///< The other cells of a plain row.
  std::vector<std::uint32_t>
      collected_;  ///< The cells of the `collected_columns`, and of any index.
  std::vector<LabelCollector> collectors_;
  RowLines lines_;
  std::vector<bool> worded_;
  bool lacks_numbers_ = false;
  bool wants_index_;
};

}  // namespace askbench
