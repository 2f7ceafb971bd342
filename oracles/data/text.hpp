#pragma once

// The pieces of text that every reader meets.

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace askbench {

/// The text without spaces and tabs at its ends.
inline std::string_view trimmed(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line off a text, whether it ends in LF, CRLF or CR.
inline std::string_view take_line(std::string_view& text) {
  // A stretch at a time, or a file without one of the two marks would be searched whole each time.
  constexpr std::size_t stretch = 256;
  std::size_t size = 0;
  for (std::size_t plain = stretch; plain == stretch; size += plain) {
    const std::string_view next = text.substr(size, stretch);
    const std::string_view before = next.substr(0, next.find('\n'));
    plain = std::min(before.size(), before.find('\r'));
  }
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

/// Takes the number with which a text starts off it, if there is one. It may be infinite or NaN.
inline bool take_number(std::string_view& text, char decimal_mark, double& number) {
  // Short whole numbers are the commonest, and need none of the general machinery.
  std::size_t digits = 0;
  std::int64_t whole = 0;
  for (; digits < std::min<std::size_t>(text.size(), 15) && text[digits] >= '0' &&
         text[digits] <= '9';
       ++digits) {
    whole = 10 * whole + (text[digits] - '0');
  }
  if (digits > 0 && digits < 15 &&
      (digits == text.size() || (text[digits] != decimal_mark && (text[digits] | 32) != 'e'))) {
    number = static_cast<double>(whole);
    text.remove_prefix(digits);
    return true;
  }
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), number,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  text = {end, text.end()};
  return error != std::errc::invalid_argument;  // Out of range, it is an infinity or 0.
}

/// The text without a plus sign before its number, which `take_number` would refuse.
inline std::string_view without_plus(std::string_view text) {
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

/// The number that the whole text spells, if any.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// 1 for "true" and 0 for "false", as Python, R and spreadsheets write them.
std::optional<double> parse_truth(std::string_view text);

/// Whether the text starts with a spreadsheet's error value, such as #DIV/0!.
bool starts_with_formula_error(std::string_view text);

/// Whether this is how some program writes a missing value: nothing, NA, ?, and so on.
bool spells_missing(std::string_view text);

/// What a cell looks like, before it is known what its column holds.
enum class Look : std::uint8_t { missing, number, word };

Look look_of(std::string_view cell);

/// The offset of the first byte that is not part of UTF-8 text, if any.
std::optional<std::size_t> first_non_text(std::string_view bytes);

/// One spelling for all the ways of encoding the same accents (Unicode's NFC).
std::string composed(std::string_view text);

/// One spelling for all letter cases, in any script.
std::string folded(std::string_view text);

}  // namespace askbench
