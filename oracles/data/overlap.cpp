#include "oracles/data/overlap.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "oracles/data/resampling.hpp"
#include "oracles/data/text.hpp"
#include "sim/item.hpp"
#include "sim/settings/value_text.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// Whether a row's number means the same row in both tables.
bool read_same_rows(const Parameters& first, const Parameters& second, const Inputs& inputs) {
  return std::ranges::all_of(
             std::array{"array", "skip", "header"},
             [&](const char* key) { return to_json(first[key]) == to_json(second[key]); }) &&
         inputs.fingerprint_of(first["path"]) == inputs.fingerprint_of(second["path"]);
}

bool ignores_by_name(const Parameters& description, const Value& column) {
  return column.is<std::string>() &&
         std::ranges::any_of(description["ignore"].list(), [&](const Value& ignored) {
           return ignored.is<std::string>() && folded(ignored.text()) == folded(column.text());
         });
}

/// A row's key, and the row.
using KeyedRow = std::pair<std::uint64_t, std::uint32_t>;
using KeyedRows = std::span<const KeyedRow>;

/// Calls `visit` with the rows that each key has in two sorted lists; one of the two may be empty.
template <class Visit>
void for_each_key(KeyedRows first, KeyedRows second, const Visit& visit) {
  while (!first.empty() || !second.empty()) {
    const bool in_first = second.empty() || (!first.empty() && first[0] < second[0]);
    const std::uint64_t key = (in_first ? first : second)[0].first;
    const auto take = [key](KeyedRows& rows) {
      std::size_t count = 0;
      while (count < rows.size() && rows[count].first == key) ++count;
      return std::exchange(rows, rows.subspan(count)).first(count);
    };
    visit(take(first), take(second));
  }
}

std::size_t count_common_keys(KeyedRows first, KeyedRows second) {
  std::size_t count = 0;
  for_each_key(first, second, [&](KeyedRows ours, KeyedRows theirs) {
    count += ours.empty() || theirs.empty() ? 0 : 1;
  });
  return count;
}

/// A cell's term in the hash of its row, which is 0 for a value of 0, so that a sparse row and its
/// dense copy agree. So does a copy in single precision, but for values so large that their last
/// digits may be all that tells rows apart.
std::uint64_t cell_hash(std::size_t column, double value) {
  const double rounded = std::abs(value) < 0x1p16 ? static_cast<float>(value) : value;
  const std::uint64_t bits = std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(rounded + 0.0);
  const std::uint64_t factor = (2 * column + 1) * 0x9E3779B97F4A7C15;
  const __uint128_t product = __uint128_t{bits} * factor;
  return static_cast<std::uint64_t>(product >> 64U ^ product) * 0xBF58476D1CE4E5B9;
}

/// The rows, in order of a hash of their features and label.
std::vector<KeyedRow> rows_by_content(const Table& table) {
  const Matrix& features = *table.features;
  std::vector<KeyedRow> keyed(table.rows());
  for_each_block(keyed.size(), 1024, [&](std::size_t begin, std::size_t end) {
    const SparseRows* sparse = features.sparse();
    std::vector<double> values(sparse == nullptr ? features.columns() : 0);
    for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
      std::uint64_t hash =
          table.labels ? std::hash<std::string>{}(table.labels->classes[table.labels->ids[row]])
                       : 0;
      if (sparse == nullptr) {
        features.read(row, values);
        for (std::size_t j = 0; j < values.size(); ++j) hash += cell_hash(j, values[j]);
      } else {
        for (std::size_t i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i)
          hash += cell_hash(sparse->columns[i], sparse->values[i]);
      }
      keyed[row] = {hash, row};
    }
  });
  std::ranges::sort(keyed);
  return keyed;
}

std::vector<KeyedRow> rows_by_place(const Table& table) {
  std::vector<KeyedRow> keyed(table.rows());
  for (std::uint32_t row = 0; row < table.rows(); ++row) keyed[row] = {file_row(table, row), row};
  std::ranges::sort(keyed);
  return keyed;
}

/// Whether the rows that two tables have in common are too many to be coincidences.
///
/// Take the rows that occur exactly twice. If the tables are independent samples, each such pair
/// lies across them with a chance of 2nm / (n + m)^2 where their distributions are the same, and of
/// at most 1/2 whatever they are. Copies make pairs across the tables, and none within one.
bool hold_copies(KeyedRows first, KeyedRows second) {
  double across = 0;
  double within = 0;
  bool repeats = false;
  bool identical = true;
  for_each_key(first, second, [&](KeyedRows ours, KeyedRows theirs) {
    if (ours.size() + theirs.size() == 2) ++(ours.size() == 1 ? across : within);
    repeats = repeats || ours.size() > 1 || theirs.size() > 1;
    identical = identical && ours.size() == theirs.size();
  });
  if (identical || !repeats) return true;
  const double share =
      static_cast<double>(first.size()) / static_cast<double>(first.size() + second.size());
  const double chance = std::min(0.5, 4 * share * (1 - share));  // Doubled, to allow for a shift.
  const double pairs = across + within;
  if (across <= chance * pairs) return false;
  // By Chernoff's bound, independent samples get this far once in a thousand times at most.
  const auto surprise = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  return surprise(across, chance * pairs) + surprise(within, (1 - chance) * pairs) > std::log(1000);
}

/// The rows of all the tables, in sets that can be merged.
class RowSets {
 public:
  explicit RowSets(std::span<const Table> tables) {
    for (const Table& table : tables) starts_.push_back(starts_.back() + table.rows());
    parents_ = first_items(starts_.back());
  }

  std::uint32_t node(std::size_t table, std::size_t row) const {
    return static_cast<std::uint32_t>(starts_[table] + row);
  }
  std::size_t size() const { return parents_.size(); }
  std::uint32_t root(std::uint32_t node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  void merge(std::uint32_t first, std::uint32_t second) {
    const std::uint32_t kept = root(first);
    parents_[root(second)] = kept;
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> parents_;
};

/// Two tables, and which of their rows have been found in the other.
struct TablePair {
  std::array<std::size_t, 2> tables;
  std::array<std::vector<bool>, 2> found;

  /// Rows that a table repeats are paired off in turn, as each is a row of its own.
  void merge_equal_keys(KeyedRows first, KeyedRows second, RowSets& sets) {
    for_each_key(first, second, [&](KeyedRows ours, KeyedRows theirs) {
      if (ours.empty() || theirs.empty()) return;
      for (std::size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i) {
        const std::array rows{ours[i % ours.size()].second, theirs[i % theirs.size()].second};
        sets.merge(sets.node(tables[0], rows[0]), sets.node(tables[1], rows[1]));
        found[0][rows[0]] = found[1][rows[1]] = true;
      }
    });
  }

  std::vector<KeyedRow> not_found(std::size_t side, std::vector<KeyedRow> rows) const {
    std::erase_if(rows, [&](const KeyedRow& row) { return found.at(side)[row.second]; });
    return rows;
  }
};

void merge_groups(std::span<const Table> tables, bool shared, RowSets& sets) {
  std::map<std::string_view, std::uint32_t> members;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const std::optional<Labels>& groups = tables[i].groups;
    if (!shared) members.clear();
    for (std::size_t row = 0; groups && row < groups->ids.size(); ++row) {
      const std::uint32_t node = sets.node(i, row);
      sets.merge(members.try_emplace(groups->classes[groups->ids[row]], node).first->second, node);
    }
  }
}

/// The sets become the groups, which have no names.
void adopt_as_groups(RowSets& sets, std::span<Table> tables) {
  std::vector<std::uint32_t> ids(sets.size());
  std::uint32_t count = 0;
  for (std::uint32_t node = 0; node < sets.size(); ++node) {
    if (sets.root(node) == node) ids[node] = count++;
  }
  for (std::size_t i = 0; i < tables.size(); ++i) {
    Labels groups{{}, std::vector<std::string>(count)};
    for (std::size_t row = 0; row < tables[i].rows(); ++row)
      groups.ids.push_back(ids[sets.root(sets.node(i, row))]);
    tables[i].groups = std::move(groups);
  }
}

}  // namespace

std::vector<Parameters> with_shared_groups(std::vector<Parameters> descriptions,
                                           const Inputs& inputs) {
  for (Parameters& description : descriptions) {
    for (const Parameters& other : descriptions) {
      const Value& column = other["group_column"];
      if (column.given() && !description["group_column"].given() &&
          (ignores_by_name(description, column) || read_same_rows(description, other, inputs)))
        description.entry("group_column") = column;
    }
  }
  return descriptions;
}

Overlap link_tables(std::span<Table> tables, std::span<const Parameters> descriptions,
                    const Inputs& inputs, const OverlapRules& rules) {
  std::vector<std::vector<KeyedRow>> contents(tables.size());
  std::ranges::transform(tables, contents.begin(), rows_by_content);
  RowSets sets(tables);
  Overlap overlap{std::vector(tables.size(), std::vector<std::size_t>(tables.size()))};
  auto& counts = overlap.shared_rows;
  bool linked =
      std::ranges::any_of(tables, [](const Table& each) { return each.groups.has_value(); });
  for (std::size_t i = 0; i < tables.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      TablePair pair{{i, j},
                     {std::vector<bool>(tables[i].rows()), std::vector<bool>(tables[j].rows())}};
      if (read_same_rows(descriptions[i], descriptions[j], inputs))
        pair.merge_equal_keys(rows_by_place(tables[i]), rows_by_place(tables[j]), sets);
      const auto first = pair.not_found(0, contents[i]);
      const auto second = pair.not_found(1, contents[j]);
      const bool copies = rules.equal_rows_are_copies.value_or(hold_copies(first, second));
      if (copies) pair.merge_equal_keys(first, second, sets);
      (copies ? overlap.copies : overlap.coincidences) += count_common_keys(first, second);
      counts[i][j] = static_cast<std::size_t>(std::ranges::count(pair.found[0], true));
      counts[j][i] = static_cast<std::size_t>(std::ranges::count(pair.found[1], true));
      linked = linked || counts[i][j] > 0;
    }
  }
  merge_groups(tables, rules.shared_groups, sets);
  if (linked) adopt_as_groups(sets, tables);
  return overlap;
}

Table apart_from(const Table& table, const Table& other) {
  if (!table.groups || !other.groups) return table;
  std::vector<bool> taken(other.groups->classes.size());
  for (const std::uint32_t id : other.groups->ids) taken[id] = true;
  return rows_where(table, [&, &ids = table.groups->ids](Item row) { return !taken[ids[row]]; });
}

}  // namespace askbench
