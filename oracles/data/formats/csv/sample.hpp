#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracles/data/formats/csv/records.hpp"
#include "oracles/data/formats/format.hpp"

namespace askbench {

/// The first records of a delimited text, from which its layout is worked out.
struct CsvSample {
  struct Record {
    std::vector<std::string> cells;
    std::size_t line;
    std::string_view text;  ///< From its start to the end of the file.
    bool commented;
  };

  CsvDialect dialect;
  std::vector<Record> records;
  std::size_t width = 0;  ///< The number of cells that most records have.
};

/// Splits at the request's delimiter, or at the one that makes the most regular table of numbers.
/// `line` is the number of the text's first line.
CsvSample sample_csv(std::string_view text, std::size_t line, const Request& request);

}  // namespace askbench
