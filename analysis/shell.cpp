#include "analysis/shell.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdio>

namespace askbench {

std::string shell_words(const std::vector<std::string>& words) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += !word.empty() && std::ranges::all_of(word, plain)
                ? word
                : '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
  }
  return line;
}

std::optional<std::string> output_of(const std::vector<std::string>& command, bool quiet) {
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  FILE* const pipe = popen((shell_words(command) + (quiet ? " 2>/dev/null" : "")).c_str(), "re");
  if (pipe == nullptr) return std::nullopt;
  std::string output;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe))
    output.append(block.data(), size);
  return pclose(pipe) == 0 ? std::optional(output) : std::nullopt;
}

}  // namespace askbench
