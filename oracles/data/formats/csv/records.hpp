#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracles/data/text.hpp"

namespace askbench {

/// How a delimited text is written. What the user has not said is left unset.
struct CsvDialect {
  char delimiter = ',';
  std::optional<bool> quotes{};
  std::optional<bool> comments{};

  /// Whether the text may have been written without quoting, as is usual but for commas and
  /// semicolons. A quote that does not enclose a cell is then plain text.
  bool allows_stray_quotes() const { return !quotes && delimiter != ',' && delimiter != ';'; }
};

/// Splits delimited text into records of cells, without copying them. Cells are trimmed and may be
/// quoted, with "" for a quote; lines end in LF, CRLF or CR. A delimiter of ' ' stands for any run
/// of spaces and tabs. Records whose cells are all empty are passed over.
class CsvRecords {
 public:
  /// `line` is the number of the text's first line.
  CsvRecords(std::string_view text, const CsvDialect& dialect, std::size_t line)
      : rest_(text), dialect_(dialect), next_line_(line) {}

  /// Moves to the next record, if there is one. Throws a FormatError at a quote that is not closed.
  bool next();

  /// Valid until the next call of `next`.
  std::span<const std::string_view> cells() const { return cells_; }
  std::size_t line() const { return line_; }
  /// The text from the start of this record on.
  std::string_view text() const { return text_; }
  /// The text of this record alone, with its line end.
  std::string_view own_text() const { return text_.substr(0, text_.size() - rest_.size()); }
  bool spans_lines() const { return next_line_ > line_ + 1; }
  /// Whether the record starts with #, though not as #N/A does. Its quotes are then plain text.
  bool commented() const { return commented_; }

  // For a reader that takes a plain record apart by itself, from `rest()`.
  std::string_view rest() const { return rest_; }
  /// Takes a cell off the text. Empty if it is, or if it needs more than its quotes taken off.
  std::string_view take_plain_cell(std::string_view& text) const {
    if (!text.starts_with('"') || dialect_.quotes == false) {
      const std::string_view cell = take_bare_cell(text);
      return cell.starts_with('"') || cell.starts_with('#') ? std::string_view{} : cell;
    }
    const std::size_t close = text.find_first_of("\"\n", 1);
    if (close == std::string_view::npos || text[close] != '"') return {};
    const std::string_view cell = text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    return trimmed(cell);
  }
  /// Moves past the record, if what is left of it is at its end.
  bool end_plain_record(std::string_view left) {
    if (!left.empty() && !ends_line(left[0])) return false;
    take_line(left);
    rest_ = left;
    line_ = next_line_++;
    return true;
  }

 private:
  static bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

  std::string_view take_bare_cell(std::string_view& text) const {
    const char* end = text.begin();
    // Whatever else ends a cell is a control character.
    while (end != text.end() && *end != dialect_.delimiter &&
           (static_cast<unsigned char>(*end) > '\r' ||
            (!ends_line(*end) && (dialect_.delimiter != ' ' || *end != '\t')))) {
      ++end;
    }
    const std::string_view cell(text.begin(), end);
    text.remove_prefix(cell.size());
    return trimmed(cell);
  }

  void read_record();
  std::string_view read_cell();
  void skip_blanks();

  std::string_view rest_;
  CsvDialect dialect_;
  std::size_t next_line_;

  std::string_view text_;
  std::size_t line_ = 0;
  bool commented_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

}  // namespace askbench
