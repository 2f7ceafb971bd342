#pragma once

// The keys of a scenario's `[[check]]` and `[checking]` tables.

#include "sim/registry.hpp"

namespace askbench {

std::vector<Parameter> check_parameters();
std::vector<Parameter> checking_parameters();

/// One of the keys of which a check has exactly one, and the kind of claim that it makes.
struct CheckForm {
  const char* key;
  Claim::Kind kind;
  bool at_most;
};

const CheckForm& form_of(const Parameters& check);

/// The place of a learner in the scenario. Its name may be left out if there is only one.
std::size_t learner_index(const Parameters& scenario, const Value& name);

/// Resolves one check of a scenario. `more` declares the keys that its theorem adds.
Parameters resolve_check(const Value& check, std::span<const Parameter> more,
                         const Parameters& scenario);

/// Resolves the scenario's checks in place, and gives their learners the monitors that they need.
void resolve_checks(Parameters& scenario, std::string_view family, const Registry& registry);

}  // namespace askbench
