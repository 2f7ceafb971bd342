#include "oracles/data/formats/csv/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "oracles/data/formats/csv/sample.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

template <class Test>
std::size_t count_in(std::span<const Cells> rows, std::size_t column, const Test& test) {
  return static_cast<std::size_t>(
      std::ranges::count_if(rows, [&](Cells row) { return test(row[column]); }));
}

bool holds_numbers(std::span<const Cells> rows, std::size_t column) {
  const auto count = [&](Look look) {
    return count_in(rows, column, [&](const std::string& cell) { return look_of(cell) == look; });
  };
  return count(Look::number) > count(Look::word);
}

/// How the first row's cells stand to their columns.
struct Evidence {
  std::size_t names = 0;    ///< Words above numbers.
  std::size_t numbers = 0;  ///< Numbers above numbers.
  std::size_t repeats = 0;  ///< Words that come again in their column.
  std::size_t novel = 0;    ///< Words that do not, above words.
  /// Whether the numbers are 0, 1, 2, ..., which pandas writes for columns that have no names.
  bool counting = true;
  std::size_t fractional = 0;  ///< Columns in which all the numbers below have decimals.

  Evidence(Cells top, std::span<const Cells> below) {
    for (std::size_t j = 0; j < top.size(); ++j) {
      const Look look = look_of(top[j]);
      if (look == Look::number) {
        counting = counting && top[j] == std::to_string(numbers);
        ++numbers;
        const auto has_decimals = [](const std::string& cell) {
          return cell.find_first_of(".,e") != std::string::npos;
        };
        fractional += !below.empty() && count_in(below, j, has_decimals) == below.size() ? 1 : 0;
      } else if (look == Look::word && holds_numbers(below, j)) {
        ++names;
      } else if (look == Look::word) {
        ++(count_in(below, j, [&](const std::string& cell) { return cell == top[j]; }) > 0 ? repeats
                                                                                           : novel);
      }
    }
  }
};

bool asks_by_name(Cells top, const Request& request) {
  const auto named = [&](const Value& column) {
    return column.is<std::string>() && std::ranges::count(top, folded(column.text()), folded) > 0;
  };
  return std::ranges::any_of(request.class_columns, named) ||
         std::ranges::any_of(request.ignored, named) ||
         std::ranges::any_of(request.categorical, named);
}

bool usual_label_name(const std::string& cell) {
  constexpr std::array usual{"label", "labels", "class", "classes", "target", "category", "y", "x"};
  return std::ranges::count(usual, folded(cell)) > 0;
}

/// The first row has numbers, and nothing else speaks for or against it.
Verdict judge_numbers(Cells top, const Evidence& evidence) {
  if (!evidence.counting) return Verdict::data;
  if (top[0].empty()) return Verdict::header;
  if (evidence.numbers >= 3 && evidence.fractional == evidence.numbers) return Verdict::header;
  const bool striking =
      evidence.numbers >= 5 || (evidence.numbers >= 2 && evidence.fractional == evidence.numbers);
  return striking ? Verdict::unclear : Verdict::data;
}

}  // namespace

Verdict judge_header(Cells top, std::span<const Cells> below, const Request& request) {
  if (asks_by_name(top, request)) return Verdict::header;
  const Evidence evidence(top, below);
  if (evidence.numbers == 0) {
    if (evidence.names > 0)
      return evidence.repeats == 0 || evidence.names > 1 ? Verdict::header : Verdict::unclear;
    if (evidence.repeats > 0 || evidence.novel == 0) return Verdict::data;
    // A lone word may just be a rare class. The reader also has the count of labels to go by.
    return evidence.novel > 1 || usual_label_name(top.back()) ? Verdict::header : Verdict::data;
  }
  if (evidence.repeats > 0 && evidence.names == 0) return Verdict::data;
  const bool named =
      evidence.names > 0 || (evidence.novel > 0 && std::ranges::any_of(top, usual_label_name));
  if (!named) return judge_numbers(top, evidence);
  const bool labelled = std::ranges::any_of(top, usual_label_name);
  return evidence.counting && (evidence.numbers >= 3 || labelled) ? Verdict::header
                                                                  : Verdict::unclear;
}

std::string first_oddity(Cells top, std::span<const Cells> below) {
  for (std::size_t j = 0; j < top.size(); ++j) {
    if (look_of(top[j]) == Look::word && holds_numbers(below, j)) {
      return fmt::format(" with the word \"{}\" in column {}", printable(top[j]), j + 1);
    }
  }
  return "";
}

}  // namespace askbench
