#include "oracles/labelers/crowd_items.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/identifiers.hpp"
#include "oracles/data/labels_file.hpp"
#include "oracles/data/stored_table.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

using ItemOfRow = std::unordered_map<std::uint32_t, std::uint32_t>;

/// The data table whose rows the labelers are asked about, if there is one.
const Parameters* asked_table(const Parameters& oracle) {
  for (const char* key : {"target", "data"}) {
    const Value* table = oracle.find(key);
    if (table != nullptr && table->is<Value::Table>() && table->find("label_column") != nullptr)
      return table;
  }
  return nullptr;
}

/// `names` has the item of each row.
ItemOfRow items_by_name(Labels& items, Labels names, const Parameters& crowd, const Value& blamed) {
  ClassRules({&crowd, 1}).settle(std::array{&items, &names});
  std::vector<bool> answered(items.classes.size());
  for (const std::uint32_t item : items.ids) answered[item] = true;
  ItemOfRow item_of_row;
  for (std::uint32_t row = 0; row < names.ids.size(); ++row) {
    if (answered[names.ids[row]]) item_of_row[row] = names.ids[row];
  }
  if (item_of_row.empty()) blamed.refuse("no row is named as one of the items that have answers");
  return item_of_row;
}

Labels read_item_names(const Value& path, std::optional<std::size_t> rows, const Inputs& inputs) {
  Request request;
  request.label_count = rows.value_or(0);
  request.class_columns = {Value(0).from(path.origin())};
  Content content = read_file(path, inputs, request);
  if (rows && content.rows != *rows) {
    path.refuse(fmt::format("{} names {} items, but the oracle's file has {} rows",
                            path.path().string(), content.rows, *rows));
  }
  return std::move(content.class_columns[0]);
}

ItemOfRow items_by_number(Labels& items, std::optional<std::size_t> rows, const Parameters& crowd) {
  share_ids(std::array{&items});
  const Value& path = crowd["path"];
  const Value& first_item = crowd["first_item"];
  const auto first = static_cast<std::uint32_t>(first_item.given() ? first_item.count() : 0);
  ItemOfRow item_of_row;
  for (std::uint32_t item = 0; item < items.classes.size(); ++item) {
    const std::string_view name = items.classes[item];
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
    if (error != std::errc{} || end != name.end() || number < first) {
      path.refuse(fmt::format(
          "the item \"{}\" is not a row number; say which row is which with `items` or `id_column`",
          printable(name)));
    }
    if (item == 0 && number > 0 && !first_item.given()) {
      path.refuse(
          fmt::format("{}: no item is 0, so the items could count the rows from 0 or from 1; say "
                      "which with `first_item = 0` or `first_item = 1`",
                      path.path().string()));
    }
    if (rows && number - first >= *rows) {
      path.refuse(
          fmt::format("{}: it has the item {}, but the oracle's file has {} rows; say which row is "
                      "which with `items` or `id_column`",
                      path.path().string(), number, *rows));
    }
    item_of_row[number - first] = item;
  }
  return item_of_row;
}

/// The column of ids that `id_column` names, or that has the name of the crowd's column of items.
std::optional<Labels> ids_in_table(const KeyColumn& items, const Parameters& crowd,
                                   const Parameters& table, const Inputs& inputs) {
  if (const Value& column = crowd["id_column"]; column.given())
    return read_table_column(table, column, inputs);
  if (crowd["first_item"].given() || table["ignore"].list().empty()) return std::nullopt;
  std::vector<KeyColumn> keys = read_keys(table, inputs);
  const auto same =
      std::ranges::find_if(keys, [&](const KeyColumn& key) { return same_header(key, items); });
  if (same != keys.end()) return std::move(same->values);
  for (KeyColumn& key : keys) {
    if (!is_id_header(key.name) || !all_distinct(key.values)) continue;
    Labels answered = items.values;
    share_ids(std::array{&key.values, &answered});
    const bool has_every_item = key.values.classes.size() == key.values.ids.size();
    const bool counts_rows = std::ranges::is_sorted(key.values.ids) &&
                             key.values.classes.front() == "0" &&
                             key.values.classes.back() == std::to_string(key.values.ids.size() - 1);
    if (!has_every_item || counts_rows) continue;
    crowd["path"].refuse(
        fmt::format("the items could be the ids in the column {0} of {1}, or row numbers; say "
                    "which with `id_column = {0}`, or `first_item`",
                    to_toml(key.name), table["path"].path().string()));
  }
  return std::nullopt;
}

}  // namespace

ItemOfRow match_items(KeyColumn& items, const Parameters& crowd, const Parameters& oracle,
                      const Inputs& inputs) {
  const auto given = [&](const char* key) { return crowd[key].given(); };
  if (std::ranges::count_if(std::array{"items", "id_column", "first_item"}, given) > 1)
    crowd.refuse("give only one of `items`, `id_column` and `first_item`");
  const Parameters* table = asked_table(oracle);
  if (table == nullptr && given("id_column"))
    crowd["id_column"].refuse("the oracle reads no data table");
  std::optional<std::size_t> rows;
  if (table != nullptr) rows = stored_table(*table, inputs).content.rows;
  if (const Value& names = crowd["items"]; names.given())
    return items_by_name(items.values, read_item_names(names, rows, inputs), crowd, names);
  if (auto ids = table == nullptr ? std::nullopt : ids_in_table(items, crowd, *table, inputs))
    return items_by_name(items.values, std::move(*ids), crowd, crowd["path"]);
  return items_by_number(items.values, rows, crowd);
}

}  // namespace askbench
