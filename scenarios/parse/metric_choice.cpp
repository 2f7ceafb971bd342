#include "scenarios/parse/metric_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.hpp"

namespace askbench {
namespace {

bool names(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

void check_same_meaning(const Series& known, const Series& series) {
  const auto meaning = [](const Series& each) {
    return std::tie(each.writer, each.better, each.accrual);
  };
  if (meaning(known) == meaning(series)) return;
  const auto writer = [](const Series& each) {
    return writer_names.at(static_cast<std::size_t>(each.writer));
  };
  throw InputError(fmt::format(
      "the {} declares the series \"{}\", which {} already records{}; give it another name",
      writer(series), series.name,
      known.writer == series.writer ? fmt::format("another {}", writer(known))
                                    : fmt::format("the {}", writer(known)),
      known.writer == series.writer ? " with another direction or accrual" : ""));
}

}  // namespace

void offer_series(std::vector<Series>& offered, std::span<const Series> more) {
  for (const Series& series : more) {
    if (const auto known = std::ranges::find(offered, series.name, &Series::name);
        known != offered.end()) {
      check_same_meaning(*known, series);
      known->usual = known->usual || series.usual;
    } else {
      offered.push_back(series);
    }
  }
}

std::vector<Series> chosen_series(std::span<const std::vector<Series>> offers,
                                  const Parameters& scenario, const std::set<std::string>& needed) {
  std::vector<Series> chosen;
  for (const std::vector<Series>& offer : offers) offer_series(chosen, offer);
  if (const Value& metrics = scenario["metrics"]; metrics.given()) {
    if (metrics.list().empty()) metrics.expected("at least one metric");
    std::vector<std::string> known;
    std::ranges::transform(chosen, std::back_inserter(known), &Series::name);
    for (const Value& pattern : metrics.list()) {
      if (std::ranges::none_of(
              known, [&](const std::string& name) { return names(pattern.text(), name); }))
        refuse_unknown(pattern, "metric", pattern.text(), known);
    }
    for (Series& series : chosen) {
      series.usual = std::ranges::any_of(
          metrics.list(), [&](const Value& pattern) { return names(pattern.text(), series.name); });
    }
  }
  std::erase_if(
      chosen, [&](const Series& series) { return !series.usual && !needed.contains(series.name); });
  for (const std::vector<Series>& offer : offers) {
    if (std::ranges::any_of(chosen, [&](const Series& series) {
          return std::ranges::count(offer, series.name, &Series::name) == 0;
        }))
      scenario["sweep"].refuse(
          "its points offer different metrics; choose some that all have with `metrics`");
  }
  return chosen;
}

}  // namespace askbench
