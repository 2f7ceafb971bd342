#pragma once

// From a scenario's `[[check]]` tables to claims.

#include "scenarios/scenario.hpp"

namespace askbench {

std::vector<Parameter> check_parameters();
std::vector<Parameter> checking_parameters();

/// Resolves the scenario's checks in place, and gives their learners the monitors that they need.
void resolve_checks(Parameters& scenario, std::string_view family, const Registry& registry);

/// The claim that a check makes at a point, which can record these series.
Claim claim_of(const Parameters& check, const Point& point, std::span<const Series> offered,
               const Scenario& scenario);

/// The series that a claim's formulas use.
std::vector<std::string> series_used(const Claim& claim);

std::string describe_claim(const Parameters& check, const Claim& claim, const Scenario& scenario);

}  // namespace askbench
