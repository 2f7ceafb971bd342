#include "oracles/data/formats/csv/sample.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "oracles/data/text.hpp"

namespace askbench {
namespace {

CsvSample sample_in(std::string_view text, std::size_t line, const CsvDialect& dialect) {
  constexpr std::size_t most_records = 200;
  constexpr std::size_t least_records = 12;
  constexpr std::size_t enough_bytes = std::size_t{1} << 16U;
  CsvSample sample{dialect, {}};
  std::map<std::size_t, std::size_t> counts;
  CsvRecords records(text, dialect, line);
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

/// Greater is more like a table: split at all, then with more numbers in a row, then regular.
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
  if (sample.width < 2 || (sample.dialect.delimiter == ' ' && most_numbers < 2))
    return {false, 0, 0};
  return {true, numbers / rows, regular / rows};
}

}  // namespace

CsvSample sample_csv(std::string_view text, std::size_t line, const Request& request) {
  const auto split_at = [&](char delimiter) {
    return sample_in(text, line, {delimiter, request.quotes, request.comments});
  };
  if (request.delimiter) return split_at(*request.delimiter);
  CsvSample best = split_at(',');
  auto best_merit = merit(best);
  for (const char other : {'|', ';', '\t', ' '}) {
    // Spaces also pad the cells of other tables, so they are the last resort.
    if (other == ' ' && std::get<1>(best_merit) > 0) break;
    CsvSample sample = split_at(other);
    // Commas are the likeliest to lie within cells, as decimal marks, so they lose a tie.
    if (const auto its_merit = merit(sample); std::get<0>(its_merit) && its_merit >= best_merit) {
      best = std::move(sample);
      best_merit = its_merit;
    }
  }
  return best;
}

}  // namespace askbench
