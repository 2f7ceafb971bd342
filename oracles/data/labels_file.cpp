#include "oracles/data/labels_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/identifiers.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// A column of the table and one of the labels file, with one list of classes.
struct KeyPair {
  KeyPair(KeyColumn of_table, KeyColumn of_file)
      : table(std::move(of_table)), file(std::move(of_file)) {
    share_ids(std::array{&table.values, &file.values});
  }

  bool aligned() const { return table.values.ids == file.values.ids; }
  bool same_ids() const {
    return table.values.classes.size() == table.values.ids.size() && all_distinct(table.values) &&
           all_distinct(file.values);
  }

  KeyColumn table;
  KeyColumn file;
};

std::string key_title(const KeyColumn& key) {
  if (key.name.empty()) return "index column";
  return key.named ? fmt::format("column \"{}\"", printable(key.name)) : key.name;
}

bool is_named_as_id(const KeyColumn& key) { return key.named && is_id_header(key.name); }

class RowMatcher {
 public:
  RowMatcher(const Parameters& description, const Content& table, const Content& file)
      : description_(description), table_(table), file_(file) {}

  /// For each row of the table, its row in the file; nothing if no column matches them.
  std::optional<std::vector<std::uint32_t>> by_shared_ids() const {
    std::vector<KeyPair> pairs;
    for (const KeyColumn& mine : table_.keys) {
      for (const KeyColumn& theirs : file_.keys) {
        if (same_header(mine, theirs)) pairs.emplace_back(mine, theirs);
      }
    }
    std::erase_if(pairs, [](const KeyPair& pair) { return !all_distinct(pair.file.values); });
    const auto is_other = [](const KeyPair& pair) { return !is_named_as_id(pair.file); };
    if (!std::ranges::all_of(pairs, is_other)) std::erase_if(pairs, is_other);
    if (pairs.empty()) return std::nullopt;
    std::vector<std::uint32_t> rows = rows_by(pairs[0]);
    for (const KeyPair& pair : std::span(pairs).subspan(1)) {
      if (rows_by(pair) == rows) continue;
      refuse(fmt::format("its {} and its {} match different rows", key_title(pairs[0].file),
                         key_title(pair.file)));
    }
    return rows;
  }

  /// Refuses to pair the rows by position if some column speaks against that.
  void check_positions() const {
    bool confirmed = false;
    for (const KeyColumn& mine : table_.keys) {
      for (const KeyColumn& theirs : file_.keys) {
        const KeyPair pair(mine, theirs);
        const bool both_indexes = mine.name.empty() && theirs.name.empty();
        if (!pair.aligned() && (both_indexes || same_header(mine, theirs) || pair.same_ids()))
          refuse_pair(mine, theirs);
        confirmed = confirmed || (pair.aligned() && pair.same_ids() && !both_indexes);
      }
    }
    const auto theirs = std::ranges::find_if(file_.keys, [](const KeyColumn& key) {
      return is_named_as_id(key) && all_distinct(key.values);
    });
    if (confirmed || theirs == file_.keys.end()) return;
    if (const auto mine = std::ranges::find_if(table_.keys, is_named_as_id);
        mine != table_.keys.end())
      refuse_pair(*mine, *theirs);
    if (is_shuffled_run(theirs->values))
      refuse(
          fmt::format("its {} numbers the rows in another order, and the table has no such column",
                      key_title(*theirs)));
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    description_["labels"].refuse(
        fmt::format("{}: {}; rows are matched by a column of distinct ids that has one name in "
                    "both files, or else set `by_position = true`",
                    description_["labels"].path().string(), problem));
  }

  [[noreturn]] void refuse_pair(const KeyColumn& mine, const KeyColumn& theirs) const {
    refuse(fmt::format("its {} differs, row by row, from the {} of {}", key_title(theirs),
                       key_title(mine), description_["path"].path().string()));
  }

  static bool is_shuffled_run(Labels ids) {
    share_ids(std::array{&ids});
    const auto least = class_number(ids.classes.front());
    const auto most = class_number(ids.classes.back());
    return least && most && *most - *least + 1 == static_cast<double>(ids.ids.size()) &&
           !std::ranges::is_sorted(ids.ids);
  }

  std::vector<std::uint32_t> rows_by(const KeyPair& pair) const {
    constexpr std::uint32_t absent = ~0U;
    const Labels& mine = pair.table.values;
    std::vector<std::uint32_t> row_of_id(mine.classes.size(), absent);
    for (std::uint32_t row = 0; row < file_.rows; ++row) row_of_id[pair.file.values.ids[row]] = row;
    std::vector<std::uint32_t> rows;
    for (const std::uint32_t id : mine.ids) {
      if (row_of_id[id] == absent) {
        refuse(fmt::format("its {} lacks \"{}\", which is on {} of {}", key_title(pair.file),
                           printable(mine.classes[id]), row_place(table_, rows.size()),
                           description_["path"].path().string()));
      }
      rows.push_back(row_of_id[id]);
    }
    return rows;
  }

  const Parameters& description_;
  const Content& table_;
  const Content& file_;
};

}  // namespace

bool same_header(const KeyColumn& first, const KeyColumn& second) {
  return first.named && second.named && folded(first.name) == folded(second.name);
}

bool all_distinct(const Labels& column) {
  std::vector<bool> seen(column.classes.size());
  for (const std::uint32_t id : column.ids) {
    if (seen[id]) return false;
    seen[id] = true;
  }
  return true;
}

Labels read_labels_file(const Parameters& description, const Content& table, const Inputs& inputs) {
  Request request;
  request.label_count = table.rows;
  request.own_labels = false;
  request.wants_keys = !by_position(description);
  if (description["label_column"].given()) request.class_columns = {description["label_column"]};
  if (description["label_header"].given()) request.header = description["label_header"].flag();
  const Value& path = description["labels"];
  Content file = read_file(path, inputs, request);
  const RowMatcher matcher(description, table, file);
  if (const auto rows = matcher.by_shared_ids()) return file.class_columns[0].select(*rows);
  if (file.rows != table.rows) {
    const bool maybe_header = file.rows == table.rows + 1 && file.layout.starts_with("CSV");
    path.refuse(fmt::format(
        "{} has {} labels, but {} has {} rows{}", path.path().string(), file.rows,
        description["path"].path().string(), table.rows,
        maybe_header ? "; if its first line is a name, set `label_header = true`" : ""));
  }
  matcher.check_positions();
  return std::move(file.class_columns[0]);
}

}  // namespace askbench
