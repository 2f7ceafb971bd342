#pragma once

#include <span>
#include <string>

#include "oracles/data/formats/format.hpp"

namespace askbench {

using CsvCells = std::span<const std::string>;

enum class FirstRow : std::uint8_t { header, data, unclear };

/// Whether a table's first row holds names, by how it differs from some of the rows below it. All
/// are equally wide.
FirstRow judge_header(CsvCells top, std::span<const CsvCells> below, const Request& request);

/// Whether a column has more numbers than words.
bool holds_numbers(std::span<const CsvCells> rows, std::size_t column);

}  // namespace askbench
