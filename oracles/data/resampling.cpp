#include "oracles/data/resampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/item.hpp"

namespace askbench {
namespace {

using RowList = std::vector<std::uint32_t>;

/// Keeps as many random rows as `count` says, in no order.
void keep_sample(RowList& rows, const Value& count, Random& random) {
  if (count.count() > rows.size())
    count.expected(fmt::format("at most {}, the rows that there are", rows.size()));
  random.sample_to_front(std::span(rows), count.count());
  rows.resize(count.count());
}

void thin(RowList& rows, const Labels& labels, const Value& counts, Random& random) {
  for (const auto& [name, count] : counts.table()) {
    const std::uint32_t thinned = labels.find(Value(name).from(count.origin()));
    const auto in_class = [&](std::uint32_t row) { return labels.ids[row] == thinned; };
    RowList members;
    std::ranges::copy_if(rows, std::back_inserter(members), in_class);
    keep_sample(members, count, random);
    std::erase_if(rows, in_class);
    std::ranges::copy(members, std::back_inserter(rows));
  }
  if (rows.empty()) counts.refuse("no row is left");
}

std::vector<RowList> groups_of(const Table& table) {
  std::vector<RowList> groups(table.groups ? table.groups->classes.size() : table.rows());
  for (std::uint32_t row = 0; row < table.rows(); ++row)
    groups[table.groups ? table.groups->ids[row] : row].push_back(row);
  std::erase(groups, RowList{});
  return groups;
}

/// Of classes that are equally common in the group, the first.
std::uint32_t commonest_class(const RowList& group, const Labels& labels) {
  if (group.size() == 1) return labels.ids[group[0]];
  std::map<std::uint32_t, std::size_t> counts;
  for (const std::uint32_t row : group) ++counts[labels.ids[row]];
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

void sort_by_class(std::vector<RowList>& groups, const Labels& labels) {
  std::vector<std::vector<RowList>> classes(labels.classes.size());
  for (RowList& group : std::exchange(groups, {}))
    classes[commonest_class(group, labels)].push_back(std::move(group));
  for (auto& members : classes) std::ranges::move(members, std::back_inserter(groups));
}

}  // namespace

Table rows_where(const Table& table, const std::function<bool(std::uint32_t)>& keep) {
  RowList rows = first_items(table.rows());
  return std::erase_if(rows, std::not_fn(keep)) == 0 ? table : table.select(std::move(rows));
}

FileRowFlags flag_rows(const Table& table) {
  FileRowFlags flags(table.file_size);
  for (std::uint32_t row = 0; row < table.rows(); ++row) flags[file_row(table, row)] = true;
  return flags;
}

Table flagged_rows(const Table& table, const FileRowFlags& flags) {
  if (flags.empty()) return table;
  return rows_where(table, [&](std::uint32_t row) { return flags[file_row(table, row)]; });
}

Table unflagged_rows(const Table& table, const FileRowFlags& flags) {
  return rows_where(
      table, [&](std::uint32_t row) { return !flags.empty() && !flags[file_row(table, row)]; });
}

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
  RowList rows = first_items(table.rows());
  if (description["thin"].given())
    thin(rows, labels_of(table, description), description["thin"], random);
  if (description["sample"].given()) keep_sample(rows, description["sample"], random);
  std::ranges::sort(rows);
  if (shuffle) random.shuffle(std::span(rows));
  return table.select(std::move(rows));
}

Table shuffled(const Table& table, Random random) {
  RowList rows = first_items(table.rows());
  random.shuffle(std::span(rows));
  return table.select(std::move(rows));
}

Table shuffled_with_rows_apart(const Table& table, std::size_t count, Random random) {
  if (largest_group(table) == 1) return shuffled(table, random);
  std::vector<RowList> groups = groups_of(table);
  random.shuffle(std::span(groups));
  RowList rows;
  RowList apart;
  for (const RowList& group : groups)
    std::ranges::copy(group, std::back_inserter(apart.size() < count ? apart : rows));
  random.shuffle(std::span(rows));
  random.shuffle(std::span(apart));
  apart.resize(std::min(count, apart.size()));
  std::ranges::copy(apart, std::back_inserter(rows));
  return table.select(std::move(rows));
}

std::size_t largest_group(const Table& table) {
  if (!table.groups) return 1;
  std::vector<std::size_t> sizes(table.groups->classes.size());
  for (const std::uint32_t id : table.groups->ids) ++sizes[id];
  return std::ranges::max(sizes);
}

std::pair<Table, Table> split(const Table& table, double share, bool stratify, Random random) {
  std::vector<RowList> groups = groups_of(table);
  random.shuffle(std::span(groups));
  if (stratify && table.labels) sort_by_class(groups, *table.labels);
  // Groups are dealt out in turn, so that every stretch of them is split in proportion.
  RowList rest;
  RowList taken;
  double owed = 0;
  for (const RowList& group : groups) {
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
