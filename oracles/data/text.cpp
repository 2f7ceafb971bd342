#include "oracles/data/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace askbench {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
}

std::string mapped(std::string_view text, unsigned options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &result,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  text = without_plus(text);
  double number = 0;
  // A comma at the end is a delimiter, as in "1, 2" split at its space.
  if (text.ends_with(',') || !take_number(text, decimal_mark, number) || !text.empty())
    return std::nullopt;
  return number;
}

std::optional<double> parse_truth(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  return std::nullopt;
}

bool starts_with_formula_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* each) { return text.starts_with(each); });
}

bool spells_missing(std::string_view text) {
  if (text.starts_with('#')) return starts_with_formula_error(text);
  constexpr std::array spellings{"", "?", "na", "n/a", "nan", "null", "<na>"};
  return text.size() <= 4 && std::ranges::count(spellings, folded(text)) > 0;
}

Look look_of(std::string_view cell) {
  if (spells_missing(cell)) return Look::missing;
  return parse_number(cell) || parse_number(cell, ',') || parse_truth(cell) ? Look::number
                                                                            : Look::word;
}

std::optional<std::size_t> first_non_text(std::string_view bytes) {
  constexpr std::size_t block = 64;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::string_view next = bytes.substr(at, block);
    // The top bit stays clear only if every byte is ASCII and none is NUL.
    unsigned char seen = 0;
    for (const unsigned char byte : next) seen |= byte | static_cast<unsigned char>(byte - 1);
    if (seen < 128) {
      at += next.size();
      continue;
    }
    for (const std::size_t end = at + next.size(); at < end;) {
      utf8proc_int32_t letter = 0;
      const auto size =
          utf8proc_iterate(bytes_of(bytes) + at, std::ssize(bytes.substr(at)), &letter);
      if (letter <= 0) return at;
      at += static_cast<std::size_t>(size);
    }
  }
  return std::nullopt;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) {
    std::string lower(text);
    for (char& letter : lower) {
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
  }
  return mapped(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

}  // namespace askbench
