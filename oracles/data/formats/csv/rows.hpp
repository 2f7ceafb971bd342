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
          std::optional<char> decimal);

  /// Writes the rows' numbers one after another, and returns how many rows there were.
  std::size_t read(std::span<double> values);
  /// Takes on what the next stretch has found.
  void append(const CsvRows& next);
  /// Makes the checks that need the whole file, and gives the class and category columns.
  void finish(Content& content) &&;

 private:
  bool read_plain_row(double* values);
  bool next_row();
  void read_row(double* values);
  double number(std::size_t column);
  std::string place(std::size_t line, std::size_t column) const;

  const CsvLayout& layout_;
  const ColumnPlan& plan_;
  CsvRecords records_;
  CsvNumbers numbers_;
  std::vector<std::uint8_t> numeric_;     ///< For each cell of a row, whether it is a number.
  std::vector<std::string_view> words_;   ///< The other cells of a plain row.
  std::vector<std::uint32_t> collected_;  ///< The cells of the categories, and then of the classes.
  std::vector<LabelCollector> collectors_;
};

}  // namespace askbench
