#pragma once

#include <optional>
#include <string>
#include <vector>

namespace askbench {

/// A line of shell in which each of these is one word, whatever characters it has.
std::string shell_words(const std::vector<std::string>& words);

/// Runs a program, and returns its standard output if it succeeds. Its messages reach the user
/// unless it is to be quiet.
std::optional<std::string> output_of(const std::vector<std::string>& command, bool quiet = false);

}  // namespace askbench
