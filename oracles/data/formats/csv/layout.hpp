#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracles/data/formats/csv/records.hpp"
#include "oracles/data/formats/format.hpp"

namespace askbench {

/// Where the table lies in a delimited text.
struct CsvLayout {
  CsvDialect dialect;
  std::string_view body;  ///< From the first row of data on.
  std::size_t first_line = 1;

  /// A row's cells are `blank` empty ones, an index if `indexed`, the table's `columns`, and then
  /// any number of empty ones.
  std::size_t blank = 0;
  bool indexed = false;
  std::size_t columns = 0;
  std::vector<std::string> names;  ///< Empty without a header.
  std::vector<Holds> holds{};      ///< What each column holds, as far as the first rows show.
  bool has_numbers = false;        ///< Whether in those rows some column is mostly numbers.

  std::size_t first_column() const { return blank + (indexed ? 1 : 0); }
  std::string describe() const;
};

/// Works out whatever the request does not say. Where the text allows two readings, it throws a
/// FormatError that names the option that settles it.
CsvLayout find_layout(std::string_view text, const Request& request);

}  // namespace askbench
