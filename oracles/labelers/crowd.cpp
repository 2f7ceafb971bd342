#include "oracles/labelers/crowd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/data/table.hpp"
#include "oracles/data/text.hpp"
#include "oracles/labelers/crowd_items.hpp"
#include "oracles/labelers/latency.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// Item, worker, label and perhaps seconds: as the user names them, or by those names, or in order.
std::vector<std::size_t> crowd_columns(const Parameters& settings, const ColumnPlan& file) {
  std::vector<std::size_t> places;
  if (const Value& columns = settings["columns"]; columns.given()) {
    if (columns.list().size() < 3 || columns.list().size() > 4)
      columns.expected("three or four columns");
    for (const Value& column : columns.list())
      places.push_back(find_column(column, file.count, file.names));
    return places;
  }
  for (const char* name : {"item", "worker", "label", "seconds"}) {
    const auto named =
        static_cast<std::size_t>(std::ranges::find(file.names, name, folded) - file.names.begin());
    if (const std::size_t place = file.names.empty() ? places.size() : named; place < file.count) {
      places.push_back(place);
    } else if (places.size() < 3) {
      settings["path"].refuse(fmt::format("it has no column \"{}\" among {}; name its `columns`",
                                          name, listed(file.names)));
    }
  }
  // A fourth column under another name may be the time, or anything else.
  if (places.size() == 3 && file.count > 3)
    settings["path"].refuse(
        "no further column is called \"seconds\"; say which to read with `columns`");
  return places;
}

/// Leaves out the rows that lack an item, a worker, a label or a time, if `missing` allows that.
void drop_incomplete_answers(Content& file, std::span<const std::size_t> places,
                             const Parameters& settings) {
  const ClassRules rules({&settings, 1});
  std::vector<std::uint32_t> rows = first_items(file.rows);
  for (const std::size_t place : places) {
    const Labels& column = file.categories[place];
    const std::vector<bool> missing = rules.missing_classes(column);
    std::erase_if(rows, [&](std::uint32_t row) {
      const bool lacks = missing[column.ids[row]];
      if (!lacks || settings["missing"].given()) return lacks;
      settings["path"].refuse(fmt::format(
          R"({}: {}: the value of "{}" is missing; set `missing = "drop"` to leave out such answers, or list a mark that is a real label under `not_missing`)",
          settings["path"].path().string(), row_place(file, row),
          printable(file.category_names[place])));
    });
  }
  if (rows.size() == file.rows) return;
  if (rows.empty()) settings["missing"].refuse("no answer is left");
  for (Labels& column : file.categories) {
    column = column.select(rows);
    // An item whose answers are all dropped still shows from where the items count.
    const bool is_complete_items = &column == &file.categories[places[0]] &&
                                   std::ranges::count(rules.missing_classes(column), true) == 0;
    if (!is_complete_items) drop_unused_classes(std::array{&column});
  }
  if (!file.lines.empty()) {
    const RowLines all = std::exchange(file.lines, {});
    for (const std::uint32_t row : rows) file.lines.add(all[row]);
  }
  file.rows = rows.size();
}

/// Each of the file's labels as one of the oracle's classes.
std::vector<std::uint32_t> matched_classes(const Labels& labels, const Parameters& settings,
                                           const Answers& answers) {
  std::vector<std::uint32_t> classes(labels.classes.size());
  if (const Value& positive = settings["positive"]; positive.given()) {
    if (!answers.numeric)
      positive.refuse("the oracle has classes of its own, which the labels must name");
    for (const Value& name : positive.list()) classes[labels.find(name)] = 1;
    return classes;
  }
  const Labels known{{}, answers.classes};
  std::ranges::transform(labels.classes, classes.begin(), [&](const std::string& name) {
    if (const auto found = known.match(name)) return *found;
    settings["path"].refuse(fmt::format("the label \"{}\" is none of {}{}", printable(name),
                                        listed(answers.classes),
                                        answers.numeric ? "; name the `positive` ones" : ""));
  });
  return classes;
}

}  // namespace

Type Crowd::type() {
  using namespace types;
  std::vector<Parameter> fields{
      {"path", path(), required,
       "a table of answers, with the columns item, worker, label and perhaps seconds"},
      {"columns", list_of(column_name()), unset(), "those columns, if they have other names"},
      {"id_column", column_name(), unset(),
       "the column of the oracle's table that names the items; by default one with the items' "
       "header"},
      {"items", path(), unset(), "or a table whose first column names the item of each data row"},
      {"first_item", whole(0, 1), unset(),
       "or the items are row numbers, counted from this; by default 0"},
      {"positive", one_or_more(class_name()), unset(),
       "in search, the labels that mean yes; by default 1, against 0"},
      {"missing", one_of({"drop"}), unset(),
       "leave out answers with a missing cell; by default they are refused"},
      ClassRules::not_missing_parameter(),
      ClassRules::similar_classes_parameter()};
  std::ranges::copy(layout_parameters(), std::back_inserter(fields));
  return table_of(std::move(fields));
}

Crowd::Crowd(const Parameters& settings, const Answers& answers, const Inputs& inputs,
             const Parameters& oracle) {
  const Value& path = settings["path"];
  if (answers.classes.empty())
    path.refuse("a crowd names classes, and this oracle's answers are not classes");
  const Value& named = settings["columns"];
  Content file =
      read_text_columns(path, settings, named.given() ? named.list() : Value::List{}, inputs);
  const std::vector<std::size_t> places = crowd_columns(settings, file.plan);
  drop_incomplete_answers(file, places, settings);
  timed_ = places.size() == 4;
  const std::vector<double> seconds =
      timed_ ? durations(file, places[3], path) : std::vector<double>(file.rows);

  KeyColumn items{file.category_names[places[0]], !file.plan.names.empty(),
                  file.categories[places[0]]};
  item_of_row_ = match_items(items, settings, oracle, inputs);
  Labels workers = file.categories[places[1]];
  Labels labels = file.categories[places[2]];
  const ClassRules rules({&settings, 1});
  rules.settle(workers);
  rules.settle(labels);
  const std::vector<std::uint32_t> classes = matched_classes(labels, settings, answers);
  items_.resize(items.values.classes.size());
  for (std::size_t i = 0; i < file.rows; ++i) {
    std::vector<Record>& records = items_[items.values.ids[i]];
    records.push_back({workers.ids[i], classes[labels.ids[i]], seconds[i]});
    most_records_ = std::max(most_records_, records.size());
  }
}

std::span<const Crowd::Record> Crowd::on(std::uint32_t row) const {
  const auto found = item_of_row_.find(row);
  return found == item_of_row_.end() ? std::span<const Record>{} : items_[found->second];
}

}  // namespace askbench
