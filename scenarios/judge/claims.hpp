#pragma once

// From a scenario's `[[check]]` tables to claims.

#include "scenarios/judge/check_keys.hpp"
#include "scenarios/scenario.hpp"

namespace askbench {

/// The numeric settings of a scenario, by the dotted keys under which formulas know them.
Constants numbers_in(const Parameters& settings);
/// Those of a point, with what its oracle and its rules add.
Constants constants_at(const Point& point);

/// What the theorem that a check names says of a point.
Claim theorem_claim(const Parameters& check, const Point& point, const Registry& registry);

/// The claim that a check makes where these series and constants are known. It needs no data, but a
/// check that names a theorem must come with that theorem's claim.
Claim complete_claim(const Parameters& check, std::optional<Claim> theorem,
                     const Parameters& scenario, std::span<const Series> offered,
                     const Constants& constants);

/// The claim that a check makes at a point, which can record these series.
Claim claim_of(const Parameters& check, const Point& point, std::span<const Series> offered,
               const Scenario& scenario);

/// Whether a value comes from the scenario that a results file holds, and not from the user.
bool is_stored(const Value& value);

/// The series that a claim's formulas use.
std::vector<std::string> series_used(const Claim& claim);

/// A claim that is not a theorem's, in words.
std::string describe_claim(const Parameters& check, const Claim& claim);

}  // namespace askbench
