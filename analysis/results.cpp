#include "analysis/results.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <unordered_map>

#include "sim/settings/parameters.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

const Results::Metric* Results::metric(std::string_view name) const {
  for (const Metric& each : metrics) {
    if (each.series.name == name) return &each;
  }
  return nullptr;
}

const Results::Metric& Results::require_metric(std::string_view name, const Value& blamed) const {
  if (const Metric* found = metric(name)) return *found;
  std::vector<std::string> known;
  std::ranges::transform(metrics, std::back_inserter(known),
                         [](const Metric& each) { return each.series.name; });
  refuse_unknown(blamed, "recorded metric", name, known);
}

std::size_t Results::require_learner(std::string_view name, const Value& blamed) const {
  const auto found = std::ranges::find(learners, name);
  if (found == learners.end()) refuse_unknown(blamed, "learner", name, learners);
  return static_cast<std::size_t>(found - learners.begin());
}

const Results::Metric* Results::detail(std::string_view name) const {
  for (const Metric& each : details) {
    if (each.series.name == name) return &each;
  }
  return nullptr;
}

Usage Results::usage(const Cell& cell) const {
  static const std::string name = Usage::declaration().name;
  if (const Metric* stored = detail(name);
      stored != nullptr && stored->width == Usage::Row().size()) {
    Usage::Row row;
    std::ranges::copy(stored->row(cell), row.begin());
    return std::bit_cast<Usage>(row);
  }
  const auto last = [&](std::string_view series) {
    const Metric* found = metric(series);
    return found == nullptr ? std::nan("") : found->row(cell).back();
  };
  return {.steps = status(cell) == Status::horizon
                       ? static_cast<double>(steps_at(cell.point).back())
                       : last("queries"),
          .queries = last("queries"),
          .batches = std::nan(""),
          .cost = last("cost"),
          .time = last("time"),
          .waits = std::nan("")};
}

const Results::Metric& Results::headline() const { return require_metric(about("headline")); }

std::vector<std::size_t> Results::originals() const {
  std::unordered_map<std::string_view, std::size_t> first;
  std::vector<std::size_t> found(groups());
  for (std::size_t each = 0; each < found.size(); ++each)
    found[each] = first.try_emplace(identities[each], each).first->second;
  return found;
}

std::string Results::describe_point(std::size_t point) const {
  std::vector<std::string> settings(sweep.size());
  std::ranges::transform(sweep, settings.begin(), [&](const SweptKey& swept) {
    return swept.key + '=' + to_label(swept.values[point]);
  });
  return fmt::to_string(fmt::join(settings, ", "));
}

bool higher_is_better(const Series& series, const Value& blamed) {
  if (series.better == Better::neither) {
    blamed.refuse(fmt::format(
        "\"{0}\" does not say whether higher or lower is better, so learners cannot be ranked by "
        "it. "
        "A plugin declares that as askbench.Series(\"{0}\", better=\"higher\") in Python, or with "
        ".better = Better::higher in C++",
        series.name));
  }
  return series.better == Better::higher;
}

std::vector<double> read_trials(const Results& results, const Results::Metric& metric,
                                std::size_t point, std::size_t learner) {
  std::vector<double> values(results.trials);
  for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial)
    values[cell.trial] = metric.row(cell).back();
  return values;
}

}  // namespace askbench
