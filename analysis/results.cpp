#include "analysis/results.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "sim/error.hpp"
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

const Results::Metric& Results::headline() const {
  // Of the search oracles, only the pools have a recall, and those are judged by what is found.
  for (const char* name : {"running_error", "error", "squared_error", "cover_time",
                           metric("recall") != nullptr ? "found" : "regret", "regret", "found"}) {
    if (const Metric* found = metric(name)) return *found;
  }
  return metrics.at(0);
}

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

bool higher_is_better(std::string_view metric) {
  return std::ranges::count(std::array{"found", "precision", "recall", "features_found",
                                       "delivered", "utilisation"},
                            metric) > 0;
}

Reading Reading::parse(const std::string& text) {
  if (text.empty()) return {};
  const std::size_t equals = std::min(text.find('='), text.size() - 1);
  Reading reading{text.substr(0, equals)};
  const auto [end, error] = std::from_chars(&text[equals + 1], &text[text.size()], reading.limit);
  if (error != std::errc{} || *end != '\0' || !(reading.limit >= 0) ||
      std::ranges::count(std::array{"step", "queries", "cost", "time"}, reading.axis) == 0) {
    throw InputError(fmt::format("--at: found \"{}\", expected step=N, queries=N, cost=X or time=X",
                                 printable(text)));
  }
  return reading;
}

std::vector<double> read_trials(const Results& results, const Results::Metric& metric,
                                std::size_t point, std::size_t learner, const Reading& reading) {
  const bool by_step = reading.axis == "step";
  const Results::Metric* axis =
      reading.axis.empty() || by_step ? nullptr : &results.require_metric(reading.axis);
  const auto within = [&](const auto& curve) {
    return static_cast<std::size_t>(std::ranges::count_if(curve, [&](auto spent) {
      return Budget::within(static_cast<double>(spent), reading.limit);
    }));
  };
  std::size_t passed = by_step ? within(results.steps_at(point)) : results.checkpoints;
  std::vector<double> values(results.trials, std::nan(""));
  for (Cell cell{point, learner, 0}; cell.trial < results.trials; ++cell.trial) {
    if (axis != nullptr) passed = within(axis->row(cell));
    if (passed > 0) values[cell.trial] = metric.row(cell)[passed - 1];
  }
  return values;
}

}  // namespace askbench
