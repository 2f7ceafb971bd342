#include "oracles/data/stored_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/formats/archive.hpp"
#include "oracles/data/labels_file.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// The columns that `where` tests. TOML's keys are all text, so one of digits is an index.
std::vector<Value> where_columns(const Value& where) {
  std::vector<Value> columns;
  if (!where.given()) return columns;
  for (const auto& [key, wanted] : where.table()) {
    const bool index = key.size() < 8 && parse_number(key) &&
                       key.find_first_not_of("-0123456789") == std::string::npos;
    columns.push_back((index ? Value(std::stoi(key)) : Value(key)).from(wanted.origin()));
  }
  return columns;
}

Request layout_request(const Parameters& settings) {
  Request request;
  if (settings["delimiter"].given()) request.delimiter = settings["delimiter"].text()[0];
  if (settings["decimal"].given()) request.decimal = settings["decimal"].text()[0];
  if (settings["header"].given()) request.header = settings["header"].flag();
  if (settings["quotes"].given()) request.quotes = settings["quotes"].flag();
  if (settings["comments"].given()) request.comments = settings["comments"].flag();
  if (settings["skip"].given()) request.skip = settings["skip"].count();
  if (settings["skip_last"].given()) request.skip_last = settings["skip_last"].count();
  return request;
}

bool has_own_label_column(const Parameters& description) {
  return description["label_column"].given() && !description["labels"].given();
}

/// Its class columns are those of `where`, then any groups, and then any labels.
Request request_of(const Parameters& description) {
  Request request = layout_request(description);
  request.class_columns = where_columns(description["where"]);
  if (description["group_column"].given())
    request.class_columns.push_back(description["group_column"]);
  if (has_own_label_column(description))
    request.class_columns.push_back(description["label_column"]);
  request.ignored = description["ignore"].list();
  const Value& categorical = description["categorical"];
  request.all_categorical = categorical.is<bool>() && categorical.flag();
  if (categorical.is<Value::List>()) request.categorical = categorical.list();
  request.own_labels = !description["labels"].given() && !description["label_column"].given();
  request.wants_keys = description["labels"].given() && !by_position(description);
  if (description["array"].given()) request.array = description["array"].text();
  if (description["first_index"].given()) request.first_index = description["first_index"].count();
  return request;
}

std::vector<std::string> lines_of(const Bytes& file) {
  const Bytes bytes = unpacked(file);
  std::vector<std::string> lines;
  for (std::string_view text = as_text(bytes.view); !text.empty();)
    lines.emplace_back(trimmed(take_line(text)));
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

void name_features(const Value& path, const Inputs& inputs, Content& content) {
  content.number_names = from_file(path, inputs, lines_of);
  const std::size_t names = content.number_names.size();
  const std::size_t columns = content.numbers ? content.numbers->columns() : 0;
  if (names < columns || (names > columns && !content.indices)) {
    path.refuse(fmt::format("{} has {} names, but there are {} columns of numbers",
                            path.path().string(), names, columns));
  }
  if (!content.indices) return;
  if (names > columns && !content.indices->certain) {
    path.refuse(
        "the LIBSVM file uses neither index 0 nor the last name, so it could count from 0 or 1; "
        "say which with `first_index`");
  }
  content.indices->certain = true;
  if (names > columns)
    content.numbers = std::make_shared<SparseMatrix>(names, *content.numbers->sparse());
}

}  // namespace

Content read_file(const Value& path, const Inputs& inputs, const Request& request) {
  return from_file(path, inputs, [&](const Bytes& bytes) {
    const std::any* lent = inputs.lent(path);
    return lent == nullptr
               ? read_content(bytes, request)
               : read_archive(*std::any_cast<std::shared_ptr<const Archive>>(*lent), request);
  });
}

std::string row_place(const Content& content, std::size_t row) {
  return content.lines.empty() ? fmt::format("row {} (from 0)", row)
                               : fmt::format("line {}", content.lines[row]);
}

StoredTable read_stored_table(const Parameters& description, const Inputs& inputs) {
  if (description["label_header"].given() && !description["labels"].given())
    description["label_header"].refuse("there is no file of `labels`");
  StoredTable stored{read_file(description["path"], inputs, request_of(description)), {}};
  Content& content = stored.content;
  const auto take_last = [&] {
    Labels last = std::move(content.class_columns.back());
    content.class_columns.pop_back();
    return last;
  };
  if (has_own_label_column(description)) content.labels = take_last();
  if (description["group_column"].given()) stored.groups = take_last();
  for (Labels& column : content.class_columns) ClassRules({&description, 1}).settle(column);
  if (description["labels"].given())
    content.labels = read_labels_file(description, content, inputs);
  content.keys.clear();
  if (!content.numbers && content.categories.empty())
    description["path"].refuse("no column is left as a feature");
  if (description["feature_names"].given())
    name_features(description["feature_names"], inputs, content);
  return stored;
}

const StoredTable& stored_table(const Parameters& description, const Inputs& inputs) {
  Value reading = description;
  for (const char* key : {"rows", "thin", "sample", "shuffle", "per_trial", "seed", "transform",
                          "missing", "as_features"})
    reading.entry(key) = Value{};
  reading.entry("where") = where_columns(description["where"]);
  return inputs.derived().get(to_toml(reading),
                              [&] { return read_stored_table(description, inputs); });
}

std::vector<KeyColumn> read_keys(const Parameters& description, const Inputs& inputs) {
  Request request = request_of(description);
  request.wants_keys = true;
  return read_file(description["path"], inputs, request).keys;
}

Labels read_table_column(const Parameters& description, const Value& column, const Inputs& inputs) {
  Request request = request_of(description);
  request.class_columns.push_back(column);
  return read_file(description["path"], inputs, request).class_columns.back();
}

bool by_position(const Parameters& description) {
  return description["by_position"].given() && description["by_position"].flag();
}

std::vector<Labels> read_class_columns(const Value& path, std::vector<Value> columns,
                                       const Inputs& inputs) {
  Request request;
  request.all_categorical = true;
  request.class_columns = std::move(columns);
  Content content = read_file(path, inputs, request);
  for (Labels& column : content.class_columns) {
    share_ids(std::array{&column});
    for (std::size_t row = 0; row < content.rows; ++row) {
      if (column.classes[column.ids[row]].empty())
        path.refuse(fmt::format("{}: {}: a value is missing", path.path().string(),
                                row_place(content, row)));
    }
  }
  return std::move(content.class_columns);
}

Content read_text_columns(const Value& path, const Parameters& settings, std::vector<Value> wanted,
                          const Inputs& inputs) {
  Request request = layout_request(settings);
  request.categorical = std::move(wanted);
  request.all_categorical = true;
  request.own_labels = false;
  Content content = read_file(path, inputs, request);
  if (content.category_names.empty()) path.refuse("expected a table of text, such as CSV");
  return content;
}

std::vector<Parameter> layout_parameters() {
  using namespace types;
  return {
      {"delimiter", one_of({",", ";", "\t", "|", " "}), unset(), "CSV: by default worked out"},
      {"decimal", one_of({".", ","}), unset(), "CSV: the decimal mark; by default worked out"},
      {"header", flag(), unset(), "CSV: whether there is one; by default worked out"},
      {"skip", whole(0), unset(), "CSV and LIBSVM: lines to pass over at the top"},
      {"skip_last", whole(0), unset(), "CSV: lines to pass over at the bottom, such as a total"},
      {"quotes", flag(), unset(), "CSV: whether a double quote encloses a cell, or is plain text"},
      {"comments", flag(), unset(),
       "CSV: whether a line that starts with # is a comment, or a row"}};
}

std::vector<std::uint32_t> kept_rows(const StoredTable& stored, const Parameters& description) {
  std::size_t first = 0;
  std::size_t end = stored.content.rows;
  if (const Value& range = description["rows"]; range.given()) {
    const Value::List& ends = range.list();
    if (ends.size() != 2 || ends[0].count() >= ends[1].count() || ends[1].count() > end) {
      range.expected(fmt::format("[first, end] with first < end <= {}", end));
    }
    first = ends[0].count();
    end = ends[1].count();
  }
  std::vector<std::uint32_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  const Value& where = description["where"];
  for (std::size_t i = 0; i < stored.content.class_columns.size(); ++i) {
    const Labels& column = stored.content.class_columns[i];
    std::vector<bool> wanted(column.classes.size());
    for (const Value& name : where.table()[i].second.list()) wanted[column.find(name)] = true;
    std::erase_if(rows, [&](std::uint32_t row) { return !wanted[column.ids[row]]; });
  }
  if (rows.empty()) where.refuse("no row meets all of this");
  return rows;
}

}  // namespace askbench
