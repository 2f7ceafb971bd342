#include "oracles/data/formats/csv/header.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "oracles/data/identifiers.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

bool is_usual_name(const std::string& cell) {
  constexpr std::array usual{"label", "labels", "class", "classes", "target", "category", "y", "x"};
  return std::ranges::count(usual, folded(cell)) > 0 || is_id_header(cell);
}

/// How the first row's cells stand to their columns.
struct HeaderEvidence {
  std::size_t names = 0;    ///< Words above numbers.
  std::size_t repeats = 0;  ///< Words that come again in their column.
  std::size_t novel = 0;    ///< Words that do not, above words.
  std::size_t foreign = 0;  ///< Novel words above a column in which every word comes again.
  std::vector<double> numbers;
  std::size_t whole_above_fractions = 0;

  HeaderEvidence(CsvCells top, std::span<const CsvCells> below) {
    for (std::size_t j = 0; j < top.size(); ++j) {
      const Look look = look_of(top[j]);
      if (look == Look::number) {
        weigh_number(top[j], below, j);
      } else if (look == Look::word && holds_numbers(below, j)) {
        ++names;
      } else if (look == Look::word) {
        weigh_word(top[j], below, j);
      }
    }
  }

  void weigh_number(const std::string& cell, std::span<const CsvCells> below, std::size_t column) {
    numbers.push_back(parse_number(cell).value_or(NAN));
    const auto has_fraction = [&](CsvCells row) {
      return row[column].find_first_of(".,e") != std::string::npos;
    };
    if (!below.empty() && std::ranges::all_of(below, has_fraction) &&
        cell.find_first_of(".,e") == std::string::npos)
      ++whole_above_fractions;
  }

  void weigh_word(const std::string& cell, std::span<const CsvCells> below, std::size_t column) {
    std::map<std::string, std::size_t> counts;
    for (const CsvCells row : below) ++counts[folded(row[column])];
    if (counts.contains(folded(cell))) {
      ++repeats;
      return;
    }
    ++novel;
    const auto recurs = [](const auto& entry) { return entry.second > 1; };
    if (counts.size() > 1 && std::ranges::all_of(counts, recurs)) ++foreign;
  }

  /// Whether there are so many numbers, each 1 more than the last, as in 0, 1, 2 or in years.
  bool counts(std::size_t least) const {
    const auto breaks = [](double left, double right) { return right != left + 1; };
    return numbers.size() >= least && std::ranges::adjacent_find(numbers, breaks) == numbers.end();
  }
};

bool asks_by_name(CsvCells top, const Request& request) {
  const auto named = [&](const Value& column) {
    return column.is<std::string>() && std::ranges::count(top, folded(column.text()), folded) > 0;
  };
  return std::ranges::any_of(request.class_columns, named) ||
         std::ranges::any_of(request.ignored, named) ||
         std::ranges::any_of(request.categorical, named);
}

FirstRow judge_words(CsvCells top, const HeaderEvidence& evidence, const Request& request) {
  if (evidence.names > 0)
    return evidence.repeats == 0 || evidence.names > 1 ? FirstRow::header : FirstRow::unclear;
  if (evidence.novel == 0) return FirstRow::data;
  if (evidence.repeats == 0 && (evidence.foreign > 1 || std::ranges::any_of(top, is_usual_name)))
    return FirstRow::header;
  // The number of labels that are wanted will tell.
  return request.label_count ? FirstRow::data : FirstRow::unclear;
}

FirstRow judge_numbers(CsvCells top, const HeaderEvidence& evidence, std::size_t rows) {
  // For columns without names pandas writes 0, 1, 2, after an empty cell for its index.
  if (evidence.counts(2) && evidence.numbers[0] == 0 && evidence.repeats == 0 &&
      (top[0].empty() ||
       (evidence.names + evidence.novel > 0 && std::ranges::any_of(top, is_usual_name))))
    return FirstRow::header;
  if (evidence.names > 0) return FirstRow::unclear;
  if (evidence.repeats > 0) return FirstRow::data;
  constexpr std::size_t rows_to_show_all_classes = 12;
  const bool odd_words = (evidence.foreign > 0 && rows >= rows_to_show_all_classes) ||
                         (evidence.novel > 0 && std::ranges::any_of(top, is_usual_name));
  const bool odd_numbers =
      evidence.counts(evidence.novel > 0 ? 3 : 5) ||
      (evidence.counts(2) && evidence.whole_above_fractions == evidence.numbers.size());
  return odd_words || odd_numbers ? FirstRow::unclear : FirstRow::data;
}

}  // namespace

bool holds_numbers(std::span<const CsvCells> rows, std::size_t column) {
  std::ptrdiff_t lead = 0;
  for (const CsvCells row : rows) {
    const Look look = look_of(row[column]);
    if (look != Look::missing) lead += look == Look::number ? 1 : -1;
  }
  return lead > 0;
}

FirstRow judge_header(CsvCells top, std::span<const CsvCells> below, const Request& request) {
  if (asks_by_name(top, request)) return FirstRow::header;
  const HeaderEvidence evidence(top, below);
  return evidence.numbers.empty() ? judge_words(top, evidence, request)
                                  : judge_numbers(top, evidence, below.size());
}

}  // namespace askbench
