#pragma once

#include "analysis/figures/figure.hpp"
#include "scenarios/stored_scenario.hpp"

namespace askbench {

struct PlotOptions {
  std::string kind = "curve";  ///< Or "bound", "map" or "timeline".
  std::string metric{};        ///< By default the headline.
  std::string x{};             ///< `step`, a metric or a swept key; by default the family's usual.
  std::string log{};           ///< The axes that are logarithmic: "x", "y" or "xy".
  std::vector<std::string> learners{};
  std::size_t point = 0;
  std::size_t trial = 0;
  std::size_t check = 0;
  std::size_t width = 0;  ///< In pixels; 0 for the usual.
  std::size_t height = 0;
};

/// Refuses options that do not fit the results. The figure may be empty.
Figure picture(const Results& results, const PlotOptions& options, const ScenarioSource& source);

/// The same as SVG; an empty figure is refused.
std::string picture_svg(const Results& results, const PlotOptions& options,
                        const ScenarioSource& source);

}  // namespace askbench
