#pragma once

#include <span>
#include <string>

#include "oracles/data/formats/format.hpp"

namespace askbench {

using Cells = std::span<const std::string>;

enum class Verdict : std::uint8_t { header, data, unclear };

/// Whether a table's first row holds names, by how it differs from some of the rows below it. All
/// are equally wide.
Verdict judge_header(Cells top, std::span<const Cells> below, const Request& request);

/// Words for a message, on the first cell of `top` that is not a number above a column of numbers.
std::string first_oddity(Cells top, std::span<const Cells> below);

}  // namespace askbench
