#pragma once

#include "scenarios/judge/pictures.hpp"

namespace askbench {

/// One HTML page on the results in the file `name`. What needs the scenario is left out, with the
/// reason, if that cannot be loaded.
std::string report_page(const Results& results, const std::string& name,
                        const ScenarioSource& source);

}  // namespace askbench
