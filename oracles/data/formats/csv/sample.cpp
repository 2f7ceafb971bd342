#include "oracles/data/formats/csv/sample.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "oracles/data/formats/csv/records.hpp"
#include "oracles/data/formats/format.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

CsvSample split(std::string_view text, std::size_t line, char delimiter) {
  constexpr std::size_t most_records = 200;
  constexpr std::size_t least_records = 12;
  constexpr std::size_t enough_bytes = std::size_t{1} << 16U;
  CsvSample sample{delimiter, {}};
  std::map<std::size_t, std::size_t> counts;
  CsvRecords records(text, delimiter, line);
  try {
    for (std::size_t taken = 0; taken < most_records && records.next();) {
      const auto cells = records.cells();
      sample.records.push_back(
          {{cells.begin(), cells.end()}, records.line(), records.text(), records.commented()});
      if (records.commented()) continue;
      // A row of numbers says more of the table's width than a line of words above it does.
      counts[cells.size()] += std::ranges::count(cells, Look::number, look_of) > 0 ? 2 : 1;
      ++taken;
      if (taken >= least_records && text.size() - records.text().size() > enough_bytes &&
          counts[cells.size()] > taken)
        break;
    }
  } catch (const FormatError&) {  // NOLINT(bugprone-empty-catch)
    // Under a wrong delimiter, quotes make no sense. Under the right one, the reader meets this
    // again.
  }
  for (const auto& [width, count] : counts) {
    if (sample.width == 0 || count >= counts[sample.width]) sample.width = width;
  }
  return sample;
}

/// Greater is more like a table: split at all, then full of numbers, then regular.
std::tuple<bool, double, double> merit(const CsvSample& sample) {
  double rows = 0;
  double regular = 0;
  double numbers = 0;
  std::ptrdiff_t most_numbers = 0;
  for (const CsvSample::Record& record : sample.records) {
    rows += record.commented ? 0 : 1;
    if (record.commented || record.cells.size() != sample.width) continue;
    const std::ptrdiff_t count = std::ranges::count(record.cells, Look::number, look_of);
    regular += 1;
    numbers += static_cast<double>(count);
    most_numbers = std::max(most_numbers, count);
  }
  // Spaces also lie between the words of a label, such as "type 1".
  if (sample.width < 2 || (sample.delimiter == ' ' && most_numbers < 2)) return {false, 0, 0};
  return {true, numbers / (rows * static_cast<double>(sample.width)), regular / rows};
}

}  // namespace

Look look_of(std::string_view cell) {
  if (spells_missing(cell)) return Look::missing;
  return parse_number(cell) || parse_number(cell, ',') || parse_truth(cell) ? Look::number
                                                                            : Look::word;
}

CsvSample sample_csv(std::string_view text, std::size_t line, std::optional<char> delimiter) {
  if (delimiter) return split(text, line, *delimiter);
  CsvSample best = split(text, line, ',');
  auto best_merit = merit(best);
  for (const char other : {'\t', ';', '|', ' '}) {
    // Spaces also pad the cells of other tables, so they are the last resort.
    if (other == ' ' && std::get<1>(best_merit) > 0) break;
    CsvSample sample = split(text, line, other);
    if (const auto its_merit = merit(sample); its_merit > best_merit) {
      best = std::move(sample);
      best_merit = its_merit;
    }
  }
  return best;
}

}  // namespace askbench
