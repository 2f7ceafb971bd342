#include "analysis/tables/export.hpp"

#include <fmt/compile.h>

#include <cmath>

#include "analysis/tables/text_table.hpp"

namespace askbench {
namespace {

/// The cells as CSV, with a comma after the last.
std::string leading(const Value::List& cells) {
  std::string text = csv_line(cells);
  text.back() = ',';
  return text;
}

std::string group_cells(const Results& results, const Cell& cell) {
  Value::List cells{cell.point};
  for (const SweptKey& swept : results.sweep) cells.push_back(swept.values[cell.point]);
  cells.emplace_back(results.learners[cell.learner]);
  if (!results.tuned.empty()) cells.emplace_back(results.tuned[results.group(cell)]);
  if (!results.about("caveat").empty()) cells.emplace_back(results.about("caveat"));
  return leading(cells);
}

std::string header(const Results& results, std::span<const Results::Metric* const> metrics) {
  Value::List cells{"point"};
  for (const SweptKey& swept : results.sweep) cells.emplace_back(swept.key);
  cells.emplace_back("learner");
  if (!results.tuned.empty()) cells.emplace_back("tuned");
  if (!results.about("caveat").empty()) cells.emplace_back("caveat");
  cells.insert(cells.end(), {"trial", "status", "step"});
  for (const Results::Metric* metric : metrics) cells.emplace_back(metric->series.name);
  return csv_line(cells);
}

}  // namespace

void export_csv(const Results& results, std::span<const std::string> metrics, bool only_final,
                std::ostream& out) {
  std::vector<const Results::Metric*> chosen;
  for (const std::string& name : metrics) chosen.push_back(&results.require_metric(name));
  for (const Results::Metric& metric : results.metrics) {
    if (metrics.empty()) chosen.push_back(&metric);
  }
  out << header(results, chosen);
  std::string group;
  fmt::memory_buffer text;
  for (std::size_t index = 0; index < results.cells() && out; ++index) {
    const Cell cell = results.cell(index);
    if (cell.trial == 0) group = group_cells(results, cell);
    const auto steps = results.steps_at(cell.point);
    const auto last =
        static_cast<std::size_t>(std::ranges::find(steps, steps.back()) - steps.begin());
    for (std::size_t checkpoint = only_final ? last : 0; checkpoint <= last; ++checkpoint) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}{},{},{}"), group, cell.trial,
                     name_of(results.statuses[index]), steps[checkpoint]);
      for (const Results::Metric* metric : chosen) {
        text.push_back(',');
        if (const double value = metric->row(cell)[checkpoint]; !std::isnan(value))
          fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), value);
      }
      text.push_back('\n');
    }
    out.write(text.data(), static_cast<std::streamsize>(text.size()));
    text.clear();
  }
}

}  // namespace askbench
