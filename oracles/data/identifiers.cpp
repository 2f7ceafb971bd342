#include "oracles/data/identifiers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "oracles/data/cell_reader.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

/// The words of a header in lower case. `PassengerId` and `passenger_id` have the same two.
std::vector<std::string> header_words(std::string_view header) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::vector<std::string> words(1);
  char last = ' ';
  for (const char letter : header) {
    const bool parts = std::string_view(" _-.:#").find(letter) != std::string_view::npos;
    if ((parts || (is_lower(last) && is_upper(letter))) && !words.back().empty())
      words.emplace_back();
    if (!parts) words.back() += letter;
    last = letter;
  }
  if (words.back().empty()) words.pop_back();
  std::ranges::transform(words, words.begin(), folded);
  return words;
}

/// The values of a column, for as long as they might number the rows.
class RowNumbering {
 public:
  RowNumbering(std::uint32_t column, std::size_t rows) : column_(column), rows_(rows) {}

  std::uint32_t column() const { return column_; }

  /// Takes the next row's value, and says whether the column might still number the rows.
  bool add(double value) {
    if (value != std::floor(value)) return false;
    if (!values_.empty()) {
      if (value == values_.back()) return false;
      (value > values_.back() ? rose_ : fell_) = true;
    }
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
    values_.push_back(value);
    return !(rose_ && fell_) || most_ - least_ < static_cast<double>(rows_);
  }

  bool all_differ() && {
    std::ranges::sort(values_);
    return std::ranges::adjacent_find(values_) == values_.end();
  }

 private:
  std::uint32_t column_;
  std::size_t rows_;
  std::vector<double> values_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
  bool rose_ = false;
  bool fell_ = false;
};

}  // namespace

bool is_id_header(std::string_view header) {
  constexpr std::array alone{"idx",      "index", "row",      "rowid", "rownames",
                             "filename", "file",  "filepath", "path",  "url"};
  constexpr std::array endings{"id", "uuid", "guid", "identifier", "name"};
  constexpr std::array numbered{"case", "code",   "patient", "record",
                                "row",  "sample", "serial",  "subject"};
  const std::vector<std::string> words = header_words(header);
  if (words.empty()) return false;
  const auto among = [](const auto& list, const std::string& word) {
    return std::ranges::count(list, word) > 0;
  };
  if (among(endings, words.back()) || words[0] == "id") return true;
  if (words.size() == 1) return among(alone, words[0]);
  return (words.back() == "number" || words.back() == "no") &&
         among(numbered, words[words.size() - 2]);
}

std::vector<std::uint32_t> columns_that_number_rows(const Matrix& matrix) {
  constexpr std::size_t least_rows = 20;
  if (matrix.rows() < least_rows) return {};
  const std::vector<double> first = matrix.row(0);
  const std::vector<double> second = matrix.row(1);
  std::vector<RowNumbering> candidates;
  for (std::uint32_t column = 0; column < first.size(); ++column) {
    if (first[column] != second[column]) candidates.emplace_back(column, matrix.rows());
  }
  // A measurement is ruled out within a few rows, so the rest of the matrix is seldom read.
  CellReader reader(matrix);
  for (std::size_t row = 0; row < matrix.rows() && !candidates.empty(); ++row) {
    const std::span<const double> values = reader.row(row);
    std::vector<RowNumbering> left;
    for (RowNumbering& each : candidates) {
      if (each.add(values[each.column()])) left.push_back(std::move(each));
    }
    candidates = std::move(left);
  }
  std::vector<std::uint32_t> columns;
  for (RowNumbering& each : candidates) {
    const std::uint32_t column = each.column();
    if (std::move(each).all_differ()) columns.push_back(column);
  }
  return columns;
}

bool names_rows(const Labels& column, bool is_first) {
  const std::size_t rows = column.ids.size();
  return rows >= (is_first ? 4 : 8) && 10 * column.classes.size() >= 9 * rows;
}

}  // namespace askbench
