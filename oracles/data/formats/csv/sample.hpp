#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace askbench {

/// What a cell looks like, before it is known what its column holds.
enum class Look : std::uint8_t { missing, number, word };

Look look_of(std::string_view cell);

/// The first records of a delimited text, from which its layout is worked out.
struct CsvSample {
  struct Record {
    std::vector<std::string> cells;
    std::size_t line;
    std::string_view text;  ///< From its start to the end of the file.
    bool commented;
  };

  char delimiter = ',';
  std::vector<Record> records;
  std::size_t width = 0;  ///< The number of cells that most records have.
};

/// Splits at the given delimiter, or at the one that makes the most regular table of numbers.
/// `line` is the number of the text's first line.
CsvSample sample_csv(std::string_view text, std::size_t line, std::optional<char> delimiter);

}  // namespace askbench
