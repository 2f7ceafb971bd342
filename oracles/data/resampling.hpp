#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "oracles/data/table.hpp"
#include "sim/random.hpp"

namespace askbench {

/// Where a row of a table lies in its file.
inline std::uint32_t file_row(const Table& table, std::uint32_t row) {
  return table.file_rows.empty() ? row : table.file_rows[row];
}

/// The rows that pass a test, in order. If all do, the table keeps its features and their indexes.
Table rows_where(const Table& table, const std::function<bool(std::uint32_t)>& keep);

/// A flag for each row of a file. An empty list stands for all its rows.
using FileRowFlags = std::vector<bool>;

/// Flags the rows that a table has.
FileRowFlags flag_rows(const Table& table);
Table flagged_rows(const Table& table, const FileRowFlags& flags);
Table unflagged_rows(const Table& table, const FileRowFlags& flags);

/// Thins, samples and shuffles a table as its description asks, in that order. `role` keeps apart
/// the draws for the tables of one oracle. The trial's streams matter only if it asks `per_trial`.
Table resampled(const Table& table, const Parameters& description, const Streams& streams,
                std::string_view role);

Table shuffled(const Table& table, Random random);

/// The rows in random order, where the last `count` share no group with the others. The rest of a
/// group that they only begin is dropped.
Table shuffled_with_rows_apart(const Table& table, std::size_t count, Random random);

/// The rows of the largest group; 1 if there are no groups.
std::size_t largest_group(const Table& table);

/// Splits off about `share` of the rows, as (the rest, those), each in random order. Groups
/// stay together; given two groups or rows, neither part is empty. If `stratify`, each class is
/// split in that proportion, a group counting as its commonest class.
std::pair<Table, Table> split(const Table& table, double share, bool stratify, Random random);

}  // namespace askbench
