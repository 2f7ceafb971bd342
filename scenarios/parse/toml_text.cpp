#include "scenarios/parse/toml_text.hpp"

#include <algorithm>
#include <cctype>

namespace askbench {
namespace {

/// Just past the string or comment that starts at `first`.
std::size_t end_of_quotation(std::string_view text, std::size_t first) {
  const char quote = text[first];
  if (quote == '#') return std::min(text.find('\n', first), text.size());
  const std::size_t quotes = text.substr(first, 3) == std::string(3, quote) ? 3 : 1;
  std::size_t at = first + quotes;
  while (at < text.size() && text.substr(at, quotes) != text.substr(first, quotes))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A multi-line string may end in quotation marks of its own.
  return std::min(quotes == 3 ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

/// The text with each character of its strings and comments replaced by a letter.
std::string without_quotations(std::string_view text) {
  std::string bare(text);
  for (std::size_t at = 0; (at = text.find_first_of("\"'#", at)) != std::string_view::npos;) {
    for (const std::size_t end = end_of_quotation(text, at); at < end; ++at) bare[at] = 'x';
  }
  return bare;
}

}  // namespace

std::optional<std::size_t> line_of_deep_key(std::string_view text) {
  const std::string bare = without_quotations(text);
  std::size_t dots = 0;
  for (std::size_t at = 0; at < bare.size(); ++at) {
    if (bare[at] == '=' || bare[at] == ',' || bare[at] == '\n') dots = 0;
    if (bare[at] == '.' && ++dots == deepest_nesting)
      return 1 + std::ranges::count(text.substr(0, at), '\n');
  }
  return std::nullopt;
}

std::string with_full_numbers(std::string_view text) {
  const std::string bare = ' ' + without_quotations(text) + ' ';
  std::string full;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto before = static_cast<unsigned char>(bare[at]);
    const auto after = static_cast<unsigned char>(bare[at + 2]);
    const bool point = bare[at + 1] == '.';
    if (point && std::isdigit(after) != 0 && std::isalnum(before) == 0) full += '0';
    full += text[at];
    if (point && std::isdigit(before) != 0 && (std::isalnum(after) == 0 || after == 'e'))
      full += '0';
  }
  return full;
}

}  // namespace askbench
