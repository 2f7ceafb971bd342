#pragma once

#include <string_view>
#include <utility>

#include "oracles/data/table.hpp"
#include "sim/random.hpp"

namespace askbench {

/// Thins, samples and shuffles a table as its description asks, in that order. `role` keeps apart
/// the draws for the tables of one oracle. The trial's streams matter only if it asks `per_trial`.
Table resampled(const Table& table, const Parameters& description, const Streams& streams,
                std::string_view role);

Table shuffled(const Table& table, Random random);

/// Splits off about `share` of the rows, as (the rest, those), each in random order. Groups
/// stay together; given two groups or rows, neither part is empty. If `stratify`, each class is
/// split in that proportion, a group counting as the class of its first row.
std::pair<Table, Table> split(const Table& table, double share, bool stratify, Random random);

}  // namespace askbench
