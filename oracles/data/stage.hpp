#pragma once

// A tuned scenario has two stages, tuning and the reported trials. Tuning sees no row that the
// reported trials score on. It tells each stage's oracle so by the parameter `stage`, which
// therefore goes into the identity of the results.

#include <span>
#include <string>
#include <vector>

#include "oracles/data/overlap.hpp"
#include "oracles/data/resampling.hpp"

namespace askbench {

/// The declaration of `stage`, for an oracle that scores on the rows of a table.
Parameter stage_parameter();

/// Sets `stage` in the resolved parameters of both stages' oracles, and takes the reported `test`
/// table away from tuning. `share`, if given, is tuning's part of a table that the two must split.
/// Only if they split one is the reported oracle altered.
void separate_stages(Parameters& reported, Parameters& tuning, const Value& share,
                     const Value& changes);

bool is_tuning_stage(const Parameters& oracle);
/// It takes the parameters of any oracle.
bool splits_rows_between_stages(const Parameters& oracle);

/// For each of the oracle's tables that `keys` name, the rows that belong to its stage: those that
/// tuning may see, or those that the reported trials may score on.
const std::vector<FileRowFlags>& stage_rows(const Parameters& oracle,
                                            const std::vector<std::string>& keys,
                                            const Inputs& inputs, const OverlapRules& rules = {});

/// What a reader of the reported results must know of rows that went to tuning; empty if none did.
std::string stage_caveat(const Parameters& oracle);

}  // namespace askbench
