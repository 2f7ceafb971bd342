#include "oracles/data/formats/arff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "oracles/data/formats/columns.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

std::string_view after_byte_order_mark(std::string_view bytes) {
  return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Splits ARFF into words as Weka does: commas and blanks separate, % starts a comment, braces
/// stand alone, and either kind of quote may hold anything, with escapes by backslash.
class ArffWords {
 public:
  explicit ArffWords(std::string_view bytes) : rest_(bytes) {}

  /// Moves to the next line that has a word, if there is one.
  bool next_line() {
    while (!rest_.empty()) {
      line_ = take_line(rest_);
      ++number_;
      if (!at_end()) return true;
    }
    return false;
  }

  bool at_end() {
    while (!line_.empty() && separates(line_[0])) line_.remove_prefix(1);
    return line_.empty() || line_[0] == '%';
  }

  /// Takes a brace, or a question mark, if it comes next as a word of its own.
  bool take(char mark) {
    if (at_end() || line_[0] != mark) return false;
    if (mark == '?' && line_.size() > 1 && !ends_word(line_[1])) return false;
    line_.remove_prefix(1);
    return true;
  }

  /// Takes a word, which is valid until the next one is taken.
  std::string_view word(std::string_view expected) {
    if (at_end()) refuse(fmt::format("the line ends; expected {}", expected));
    if (line_[0] == '\'' || line_[0] == '"') return quoted();
    const auto size =
        static_cast<std::size_t>(std::ranges::find_if(line_, ends_word) - line_.begin());
    if (size == 0) refuse(fmt::format("found {}, expected {}", line_[0], expected));
    return std::exchange(line_, line_.substr(size)).substr(0, size);
  }

  /// A word that is to be kept. Comments need not be UTF-8, and in old files they often are not.
  std::string checked(std::string_view text) const {
    if (first_non_text(text)) refuse("it is not UTF-8 text; save the file as UTF-8");
    return std::string(text);
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw FormatError(fmt::format("line {}: {}", number_, fault));
  }

 private:
  static bool separates(char letter) { return letter == ',' || letter == ' ' || letter == '\t'; }
  static bool ends_word(char letter) {
    return separates(letter) || letter == '%' || letter == '{' || letter == '}';
  }

  std::string_view quoted() {
    unescaped_.clear();
    for (std::size_t at = 1; at < line_.size(); ++at) {
      char letter = line_[at];
      if (letter == line_[0]) {
        line_.remove_prefix(at + 1);
        return unescaped_;
      }
      if (letter == '\\' && at + 1 < line_.size()) {
        letter = line_[++at];
        if (const auto escape = std::string_view("nrt").find(letter);
            escape != std::string_view::npos)
          letter = "\n\r\t"[escape];
      }
      unescaped_ += letter;
    }
    refuse("a quote is not closed");
  }

  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
  std::string unescaped_;
};

class ArffReader {
 public:
  explicit ArffReader(std::string_view bytes) : words_(bytes) {}

  Content read(const Request& request) {
    read_header();
    // The first row decides how all are held.
    bool more = words_.next_line();
    if (!more) throw FormatError("it has no rows after @data");
    const bool sparse = ArffWords(words_).take('{');
    std::vector<double> dense;
    for (; more; more = words_.next_line()) {
      read_row();
      if (sparse) continue;
      if (dense.size() > most_parsed_bytes / sizeof(double))
        words_.refuse(
            fmt::format("the values take more than the limit of {} bytes", most_parsed_bytes));
      dense.resize(dense.size() + columns_.size());
      rows_.add_to(0, 1, std::span(dense).last(columns_.size()));
      rows_.starts.resize(1);
      rows_.columns.clear();
      rows_.values.clear();
    }
    std::shared_ptr<const Matrix> cells;
    if (sparse) {
      cells = std::make_shared<SparseMatrix>(columns_.size(), std::move(rows_));
    } else {
      cells = std::make_shared<DenseMatrix>(columns_.size(), std::move(dense));
    }
    Content content = split_columns(std::move(cells), request, columns_);
    content.layout = sparse ? "ARFF, sparse" : "ARFF";
    return content;
  }

 private:
  void read_header() {
    while (words_.next_line()) {
      const std::string keyword = folded(words_.checked(words_.word("a declaration")));
      if (keyword == "@attribute") {
        read_attribute();
      } else if (keyword == "@data") {
        if (columns_.empty()) words_.refuse("no @attribute comes before @data");
        if (!words_.at_end()) words_.refuse("the rows must start on the line after @data");
        return;
      } else if (keyword != "@relation") {
        words_.refuse(fmt::format("found {}, expected @attribute or @data", printable(keyword)));
      }
    }
    throw FormatError("it is truncated: it has no @data");
  }

  void read_attribute() {
    if (columns_.size() == most_columns)
      words_.refuse(fmt::format("the limit is {} attributes", most_columns));
    Column& column = columns_.emplace_back(Column{words_.checked(words_.word("a name"))});
    level_of_.emplace_back();
    if (words_.take('{')) {
      column.holds = Holds::categories;
      while (!words_.take('}')) add_level(columns_.size() - 1, words_.word("a value or }"));
      if (column.levels.empty()) words_.refuse("the attribute has no values");
      return;
    }
    const std::string type = folded(words_.checked(words_.word("a type")));
    if (type == "string" || type == "date") {
      column.holds = Holds::text;
      add_level(columns_.size() - 1, "");  // For the sparse rows that leave it out.
    } else if (type == "relational") {
      words_.refuse(
          "a relational attribute holds many rows in each; flatten it with Weka's filter "
          "MultiInstanceToPropositional");
    } else if (type != "numeric" && type != "real" && type != "integer") {
      words_.refuse(
          fmt::format("found the type {}, expected numeric, string, date or {{values}}; a name "
                      "with a space needs quotes",
                      printable(type)));
    }
  }

  std::size_t add_level(std::size_t column, std::string_view text) {
    std::vector<std::string>& levels = columns_[column].levels;
    const auto [place, added] = level_of_[column].try_emplace(words_.checked(text), levels.size());
    if (added) levels.push_back(place->first);
    return place->second;
  }

  /// A cell that a sparse row leaves out is 0, which in a nominal attribute is its first value.
  void read_row() {
    const auto read_cell = [&](std::size_t column) {
      if (const double value = cell(column); value != 0)
        rows_.push(static_cast<std::uint32_t>(column), value);
    };
    if (words_.take('{')) {
      for (std::size_t least = 0; !words_.take('}');) {
        const std::size_t column = sparse_index(least);
        read_cell(column);
        least = column + 1;
      }
    } else {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (words_.at_end()) {
          words_.refuse(fmt::format(
              "it has {} values, but there are {} attributes; write ? for one that is missing",
              column, columns_.size()));
        }
        read_cell(column);
      }
    }
    if (words_.take('{') && (parse_number(words_.word("a weight")) != 1 || !words_.take('}')))
      words_.refuse("the row has a weight, and all rows count alike here; remove the weights");
    if (!words_.at_end()) {
      words_.refuse(fmt::format(
          "it has more values than the {} attributes; text with a space or a comma needs quotes",
          columns_.size()));
    }
    rows_.end_row();
  }

  std::size_t sparse_index(std::size_t least) {
    const std::string_view word = words_.word("an index or }");
    const double index = parse_number(word).value_or(-1);
    if (index != std::floor(index) || index < static_cast<double>(least) ||
        index >= static_cast<double>(columns_.size())) {
      words_.refuse(fmt::format("found the index {}; indices must rise, and lie from 0 to {}",
                                printable(word), columns_.size() - 1));
    }
    return static_cast<std::size_t>(index);
  }

  double cell(std::size_t column) {
    if (words_.take('?')) return std::nan("");
    const Column& declared = columns_[column];
    const std::string_view word = words_.word("a value");
    if (declared.holds == Holds::text) return static_cast<double>(add_level(column, word));
    if (declared.holds == Holds::categories) {
      const auto found = level_of_[column].find(std::string(word));
      if (found != level_of_[column].end()) return static_cast<double>(found->second);
    } else if (const auto number = parse_number(word);
               number && !(std::abs(*number) > types::largest_real)) {
      return *number;
    }
    words_.refuse(fmt::format(
        "attribute {}: found {}, expected ? or {}", printable(declared.name), printable(word),
        declared.holds == Holds::numbers ? fmt::format("a number within ±{}", types::largest_real)
                                         : "one of " + listed(declared.levels)));
  }

  ArffWords words_;
  std::vector<Column> columns_;
  std::vector<std::unordered_map<std::string, std::size_t>> level_of_;
  SparseRows rows_;
};

}  // namespace

bool is_arff(std::string_view bytes) {
  for (bytes = after_byte_order_mark(bytes); !bytes.empty();) {
    const std::string_view line = trimmed(take_line(bytes));
    if (line.empty() || line[0] == '%') continue;
    const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
    return keyword[0] == '@' && !first_non_text(keyword) &&
           (folded(keyword) == "@relation" || folded(keyword) == "@attribute");
  }
  return false;
}

Content read_arff(std::string_view bytes, const Request& request) {
  return ArffReader(after_byte_order_mark(bytes)).read(request);
}

}  // namespace askbench
