#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "oracles/data/text.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// Reads the numbers of one delimited file, and works out its decimal mark from all of them.
class CsvNumbers {
 public:
  CsvNumbers(char delimiter, std::optional<char> decimal)
      : delimiter_(delimiter), decimal_(decimal) {}

  /// The cell's number, or nothing if it holds none. True and false count as 1 and 0.
  std::optional<double> read(std::string_view cell, std::size_t line, std::size_t column);

  /// Takes a number off the text, if it is whole or has the mark that is already known to be
  /// decimal.
  bool take_plain(std::string_view& text, double& number) const {
    return take_number(text, known_mark_, number) && std::abs(number) <= types::largest_real;
  }

  /// Takes on what was seen in the next stretch of the file.
  void append(const CsvNumbers& next);
  /// Throws a FormatError if the cells mixed the marks, or all theirs could be thousands marks.
  void check() const;
  bool decimal_comma() const {
    return decimal_ == ',' || comma_.seen() || (!decimal_ && delimiter_ == ';');
  }

 private:
  /// The use of one mark.
  struct Use {
    std::string first;  ///< Where it was first seen, and in what.
    bool certain = false;

    bool seen() const { return !first.empty(); }
    void note(std::string_view cell, char mark, std::size_t line, std::size_t column);
  };

  char delimiter_;
  std::optional<char> decimal_;
  char known_mark_ = '\0';  ///< No text holds that.
  Use point_;
  Use comma_;
};

}  // namespace askbench
