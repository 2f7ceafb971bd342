#include "oracles/data/stored_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/text.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

Content content_of(const Value& path, const Inputs& inputs, const Request& request) {
  return from_file(path, inputs, [&](const Bytes& bytes) {
    const std::any* lent = inputs.lent(path);
    return lent == nullptr
               ? read_content(bytes, path.path(), request)
               : read_archive(*std::any_cast<std::shared_ptr<const Archive>>(*lent), request);
  });
}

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

Request request_of(const Parameters& description) {
  Request request;
  request.class_columns = where_columns(description["where"]);
  request.ignored = description["ignore"].list();
  const Value& categorical = description["categorical"];
  if (categorical.is<bool>()) {
    request.all_categorical = categorical.flag();
  } else {
    request.categorical = categorical.list();
  }
  request.own_labels = !description["labels"].given() && !description["label_column"].given();
  if (description["array"].given()) request.array = description["array"].text();
  if (description["delimiter"].given()) request.delimiter = description["delimiter"].text()[0];
  if (description["decimal"].given()) request.decimal = description["decimal"].text()[0];
  if (description["header"].given()) request.header = description["header"].flag();
  if (description["skip"].given()) request.skip = description["skip"].count();
  if (description["first_index"].given()) request.first_index = description["first_index"].count();
  return request;
}

Labels read_labels(const Parameters& description, std::size_t rows, const Inputs& inputs) {
  Request request;
  request.label_count = rows;
  request.own_labels = false;
  if (description["label_column"].given()) request.class_columns = {description["label_column"]};
  if (description["label_header"].given()) request.header = description["label_header"].flag();
  const Value& path = description["labels"];
  Content content = content_of(path, inputs, request);
  if (content.rows != rows) {
    const bool maybe_header = content.rows == rows + 1 && content.layout.starts_with("CSV");
    path.refuse(fmt::format(
        "{} has {} labels, but {} has {} rows{}", path.path().string(), content.rows,
        description["path"].path().string(), rows,
        maybe_header ? "; if its first line is a name, set `label_header = true`" : ""));
  }
  return std::move(content.class_columns[0]);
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

StoredTable read_stored(const Parameters& description, const Inputs& inputs) {
  const bool second_file = description["labels"].given();
  if (description["label_header"].given() && !second_file)
    description["label_header"].refuse("there is no file of `labels`");
  const bool label_column = description["label_column"].given() && !second_file;
  Request request = request_of(description);
  if (description["group_column"].given())
    request.class_columns.push_back(description["group_column"]);
  if (label_column) request.class_columns.push_back(description["label_column"]);

  StoredTable stored{content_of(description["path"], inputs, request), {}};
  Content& content = stored.content;
  const auto take_last = [&] {
    Labels last = std::move(content.class_columns.back());
    content.class_columns.pop_back();
    return last;
  };
  if (label_column) content.labels = take_last();
  for (Labels& column : content.class_columns)
    settle_similar_classes(column, description["similar_classes"]);
  if (description["group_column"].given()) stored.groups = take_last();
  if (second_file) content.labels = read_labels(description, content.rows, inputs);
  if (!content.numbers && content.categories.empty())
    description["path"].refuse("no column is left as a feature");
  if (description["feature_names"].given())
    name_features(description["feature_names"], inputs, content);
  return stored;
}

}  // namespace

const StoredTable& stored_table(const Parameters& description, const Inputs& inputs) {
  Value reading = description;
  for (const char* key : {"rows", "thin", "sample", "shuffle", "per_trial", "seed", "transform"})
    reading.entry(key) = Value{};
  reading.entry("where") = where_columns(description["where"]);
  return inputs.derived().get(to_toml(reading), [&] { return read_stored(description, inputs); });
}

std::vector<Labels> read_class_columns(const Value& path, std::vector<Value> columns,
                                       const Inputs& inputs) {
  Request request;
  request.all_categorical = true;
  request.class_columns = std::move(columns);
  return content_of(path, inputs, request).class_columns;
}

Content read_text_columns(const Value& path, const Inputs& inputs) {
  Request request;
  request.all_categorical = true;
  Content content = content_of(path, inputs, request);
  if (content.category_names.empty()) path.refuse("expected a table of text, such as CSV");
  return content;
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
