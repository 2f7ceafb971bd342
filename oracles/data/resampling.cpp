#include "oracles/data/resampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace askbench {
namespace {

using Rows = std::vector<std::uint32_t>;

Rows all_rows(const Table& table) {
  Rows rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// Keeps as many random rows as `count` says, in no order.
void keep_sample(Rows& rows, const Value& count, Random& random) {
  if (count.count() > rows.size())
    count.expected(fmt::format("at most {}, the rows that there are", rows.size()));
  random.sample_to_front(std::span(rows), count.count());
  rows.resize(count.count());
}

void thin(Rows& rows, const Labels& labels, const Value& counts, Random& random) {
  for (const auto& [name, count] : counts.table()) {
    const std::uint32_t thinned = labels.find(Value(name).from(count.origin()));
    const auto in_class = [&](std::uint32_t row) { return labels.ids[row] == thinned; };
    Rows members;
    std::ranges::copy_if(rows, std::back_inserter(members), in_class);
    keep_sample(members, count, random);
    std::erase_if(rows, in_class);
    std::ranges::copy(members, std::back_inserter(rows));
  }
  if (rows.empty()) counts.refuse("no row is left");
}

std::vector<Rows> groups_of(const Table& table) {
  std::vector<Rows> groups(table.groups ? table.groups->classes.size() : table.rows());
  for (std::uint32_t row = 0; row < table.rows(); ++row)
    groups[table.groups ? table.groups->ids[row] : row].push_back(row);
  std::erase(groups, Rows{});
  return groups;
}

}  // namespace

Table resampled(const Table& table, const Parameters& description, const Streams& streams,
                std::string_view role) {
  const bool per_trial = description["per_trial"].flag();
  const bool shuffle = description["shuffle"].flag();
  if (!description["thin"].given() && !description["sample"].given() && !shuffle) {
    if (per_trial)
      description["per_trial"].refuse("there is no `thin`, `sample` or `shuffle` to repeat");
    return table;
  }
  Random random = (per_trial ? streams : Streams{})(
      fmt::format("{} rows {}", role, description["seed"].count()));
  Rows rows = all_rows(table);
  if (description["thin"].given())
    thin(rows, labels_of(table, description), description["thin"], random);
  if (description["sample"].given()) keep_sample(rows, description["sample"], random);
  std::ranges::sort(rows);
  if (shuffle) random.shuffle(std::span(rows));
  return table.select(std::move(rows));
}

Table shuffled(const Table& table, Random random) {
  Rows rows = all_rows(table);
  random.shuffle(std::span(rows));
  return table.select(std::move(rows));
}

std::pair<Table, Table> split(const Table& table, double share, bool stratify, Random random) {
  std::vector<Rows> groups = groups_of(table);
  random.shuffle(std::span(groups));
  if (stratify && table.labels) {
    std::ranges::stable_sort(
        groups, {}, [&ids = table.labels->ids](const Rows& group) { return ids[group[0]]; });
  }
  // Groups are dealt out in turn, so that every stretch of them is split in proportion.
  Rows rest;
  Rows taken;
  double owed = 0;
  for (const Rows& group : groups) {
    const auto size = static_cast<double>(group.size());
    owed += share * size;
    const bool last = &group == &groups.back();
    const bool take = last && (taken.empty() || rest.empty()) ? taken.empty() : owed >= size / 2;
    std::ranges::copy(group, std::back_inserter(take ? taken : rest));
    if (take) owed -= size;
  }
  random.shuffle(std::span(rest));
  random.shuffle(std::span(taken));
  return {table.select(std::move(rest)), table.select(std::move(taken))};
}

}  // namespace askbench
