#include "oracles/data/formats/csv/numbers.hpp"

#include <fmt/core.h>

#include "oracles/data/formats/format.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// As 1,234 or -12.500 could: one to three digits that do not start with 0, and then exactly three.
bool could_mark_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         cell.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

void CsvNumbers::Use::note(std::string_view cell, char mark, std::size_t line, std::size_t column) {
  if (!seen()) first = fmt::format("line {}, column {}: \"{}\"", line, column, printable(cell));
  certain = !could_mark_thousands(cell, mark);
}

std::optional<double> CsvNumbers::read(std::string_view cell, std::size_t line,
                                       std::size_t column) {
  if (const auto number = parse_number(cell)) {
    if (!point_.certain && cell.find('.') != std::string_view::npos) {
      if (decimal_ == ',') return std::nullopt;
      point_.note(cell, '.', line, column);
      // Only where commas can be decimal marks, and so are not delimiters, do points mark
      // thousands.
      point_.certain = point_.certain || delimiter_ != ';' || decimal_;
      if (point_.certain) known_mark_ = '.';
    }
    return number;
  }
  if (const auto number = parse_number(cell, ','); number && decimal_ != '.') {
    if (!comma_.certain) comma_.note(cell, ',', line, column);
    comma_.certain = comma_.certain || decimal_;
    if (comma_.certain && delimiter_ != ',') known_mark_ = ',';
    return number;
  }
  return parse_truth(cell);
}

void CsvNumbers::append(const CsvNumbers& next) {
  for (const auto use : {&CsvNumbers::point_, &CsvNumbers::comma_}) {
    if (!(this->*use).seen()) (this->*use).first = (next.*use).first;
    (this->*use).certain = (this->*use).certain || (next.*use).certain;
  }
}

void CsvNumbers::check() const {
  if (point_.seen() && comma_.seen()) {
    throw FormatError(
        fmt::format("{} has a point, but {} has a comma; save all numbers with one decimal mark "
                    "and without thousands marks",
                    point_.first, comma_.first));
  }
  const bool point_unclear = point_.seen() && !point_.certain;
  if (point_unclear || (comma_.seen() && !comma_.certain)) {
    throw FormatError(
        fmt::format("{} could have a decimal or a thousands mark; set `decimal = \"{}\"` if it is "
                    "decimal, or save the numbers without thousands marks",
                    point_unclear ? point_.first : comma_.first, point_unclear ? '.' : ','));
  }
}

}  // namespace askbench
