#include "oracles/labelers/crowd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "oracles/data/stored_table.hpp"
#include "oracles/data/table.hpp"
#include "oracles/data/text.hpp"
#include "oracles/labelers/latency.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// Item, worker, label and perhaps seconds: as the user names them, or by those names, or in order.
std::vector<Value> columns_of(const Parameters& settings, const Inputs& inputs) {
  if (const Value& columns = settings["columns"]; columns.given()) {
    if (columns.list().size() < 3 || columns.list().size() > 4)
      columns.expected("three or four columns");
    return columns.list();
  }
  std::vector<std::string> names = read_text_columns(settings["path"], inputs).category_names;
  const bool headed = names[0] != "column 0";
  std::ranges::transform(names, names.begin(), folded);
  std::vector<Value> columns;
  for (const char* name : {"item", "worker", "label", "seconds"}) {
    const auto place =
        headed ? std::ranges::find(names, name) - names.begin() : std::ssize(columns);
    if (place < std::ssize(names)) {
      columns.push_back(Value(place).from(settings["path"].origin()));
    } else if (columns.size() < 3) {
      settings["path"].refuse(
          fmt::format("it has no column \"{}\" among {}; name its `columns`", name, listed(names)));
    }
  }
  // A fourth column under another name may be the time, or anything else.
  if (columns.size() == 3 && names.size() > 3)
    settings["path"].refuse(
        "no further column is called \"seconds\"; say which to read with `columns`");
  return columns;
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
  std::ranges::transform(labels.classes, classes.begin(), [&](const std::string& name) {
    const auto found = std::ranges::find(answers.classes, name);
    if (found == answers.classes.end()) {
      settings["path"].refuse(fmt::format("the label \"{}\" is none of {}{}", printable(name),
                                          listed(answers.classes),
                                          answers.numeric ? "; name the `positive` ones" : ""));
    }
    return static_cast<std::uint32_t>(found - answers.classes.begin());
  });
  return classes;
}

}  // namespace

Type Crowd::type() {
  using namespace types;
  return table_of(
      {{"path", path(), required,
        "a table of answers, with the columns item, worker, label and perhaps seconds"},
       {"columns", list_of(column_name()), unset(), "those columns, if they have other names"},
       {"items", path(), unset(),
        "a table whose first column names the item of each data row; by default items are row "
        "numbers"},
       {"positive", one_or_more(class_name()), unset(),
        "in search, the labels that mean yes; by default 1, against 0"}});
}

Crowd::Crowd(const Parameters& settings, const Answers& answers, const Inputs& inputs) {
  const Value& path = settings["path"];
  if (answers.classes.empty())
    path.refuse("a crowd names classes, and this oracle's answers are not classes");
  const std::vector<Labels> columns =
      read_class_columns(path, columns_of(settings, inputs), inputs);
  const Labels& items = columns[0];
  const std::vector<std::uint32_t> classes = matched_classes(columns[2], settings, answers);
  timed_ = columns.size() == 4;
  const std::vector<double> seconds =
      timed_ ? durations(columns[3], path) : std::vector<double>(items.ids.size());
  items_.resize(items.classes.size());
  for (std::size_t i = 0; i < items.ids.size(); ++i) {
    items_[items.ids[i]].push_back({columns[1].ids[i], classes[columns[2].ids[i]], seconds[i]});
    most_records_ = std::max(most_records_, items_[items.ids[i]].size());
  }

  std::unordered_map<std::string_view, std::uint32_t> by_name;
  for (std::uint32_t item = 0; item < items.classes.size(); ++item)
    by_name[items.classes[item]] = item;
  if (const Value& table = settings["items"]; table.given()) {
    const Labels names = read_class_columns(table, {Value(0).from(table.origin())}, inputs)[0];
    for (std::uint32_t row = 0; row < names.ids.size(); ++row) {
      if (const auto found = by_name.find(names.classes[names.ids[row]]); found != by_name.end())
        item_of_row_[row] = found->second;
    }
    if (item_of_row_.empty()) table.refuse("it names none of the items that have answers");
    return;
  }
  for (const auto& [name, item] : by_name) {
    std::uint32_t row = 0;
    const auto [end, error] = std::from_chars(name.begin(), name.end(), row);
    if (error != std::errc{} || end != name.end())
      path.refuse(
          fmt::format("the item \"{}\" is not a row number; say which row is which with `items`",
                      printable(name)));
    item_of_row_[row] = item;
  }
}

std::span<const Crowd::Record> Crowd::on(std::uint32_t row) const {
  const auto found = item_of_row_.find(row);
  return found == item_of_row_.end() ? std::span<const Record>{} : items_[found->second];
}

}  // namespace askbench
