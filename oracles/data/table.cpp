#include "oracles/data/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "oracles/data/class_rules.hpp"
#include "oracles/data/stored_table.hpp"
#include "oracles/data/transforms.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {

Table Table::select(std::vector<std::uint32_t> rows) const {
  Table chosen{.features = nullptr,
               .feature_names = feature_names,
               .layout = layout,
               .file_size = file_size};
  if (labels) chosen.labels = labels->select(rows);
  if (groups) chosen.groups = groups->select(rows);
  chosen.file_rows = rows;
  if (!file_rows.empty()) {
    for (std::uint32_t& row : chosen.file_rows) row = file_rows[row];
  }
  chosen.features = select_rows(features, std::move(rows));
  return chosen;
}

std::vector<std::string> Table::describe(std::string_view name) const {
  const SparseRows* sparse = features->sparse();
  std::vector<std::string> lines{
      fmt::format(
          "{}: {} rows, {} columns{}", name, rows(), features->columns(),
          sparse == nullptr ? "" : fmt::format(", sparse with {} values", sparse->values.size())),
      fmt::format("  {}", labels ? labels->describe() : "no labels")};
  if (feature_names) lines.push_back(fmt::format("  features: {}", listed(*feature_names, 8)));
  lines.push_back(fmt::format("  read as {}", layout));
  return lines;
}

Type column_name() {
  Type column = types::either(types::whole(-4'000'000, 4'000'000), types::text());
  column.allowed = "a column's name or index";
  return column;
}

Type data_table() {
  using namespace types;
  const Type column = column_name();
  const Type columns = one_or_more(column);
  std::vector<Parameter> fields{
      {"path", path(), required,
       "a CSV, LIBSVM, ARFF, NPY, NPZ, HDF5, MAT, IDX or Parquet file, which may be gzipped"},
      {"labels", path(), unset(), "a second file, with a label for each row"},
      {"label_column", column, unset(),
       "the labels' column or array, in `labels` if that is given"},
      {"group_column", column, unset(), "rows with one value here stay together in a split"},
      ClassRules::similar_classes_parameter(),
      {"missing", one_of({"drop", "mean"}), unset(),
       "drop the rows with a missing cell, or fill in the column's mean; either drops rows without "
       "a label"},
      ClassRules::not_missing_parameter(),
      {"ignore", columns, Value::List{}, "columns that are not features"},
      {"as_features", columns, unset(), "columns that look like ids or names, but are features"},
      {"categorical", either(flag(), either(one_of({"text"}), columns)), false,
       "columns to encode one-hot; \"text\" for those that hold words, true for all"},
      {"by_position", flag(), unset(),
       "pair rows with the labels file's, and columns with other tables', by position, not by "
       "name"},
      {"feature_names", path(), unset(), "a file with a name on each line"},
      {"array", text(), unset(), "NPZ, HDF5 and MAT: the features' array; by default X"},
      {"label_header", flag(), unset(), "CSV: whether the file of labels has a header"},
      {"first_index", whole(0, 1), unset(), "LIBSVM: by default 0 if that index occurs, else 1"},
      {"rows", list_of(whole(0)), unset(), "[first, end): the file's rows to keep"},
      {"where", map_of(one_or_more(class_name())), unset(),
       "keep rows whose column has this value, or one of these"},
      {"thin", map_of(whole(0)), unset(), "keep only so many random rows of each class named"},
      {"sample", whole(1), unset(), "keep so many random rows"},
      {"shuffle", flag(), false, "put the rows in random order"},
      {"per_trial", flag(), false, "thin, sample and shuffle afresh in each trial"},
      Parameter{"seed", whole(0), 0, "the table's own seed for those three"}.idle_if(
          [](const Value& table, const Outline&) {
            return !table["thin"].given() && !table["sample"].given() && !table["shuffle"].flag();
          },
          "there is no `thin`, `sample` or `shuffle` to draw"),
      {"transform", list_of(transform_step()), Value::List{},
       "steps fitted and applied, in order, to the rows kept"},
  };
  std::ranges::copy(
      layout_parameters(),
      std::inserter(fields, std::ranges::find(fields, "label_header", &Parameter::name)));
  return table_of(std::move(fields));
}

const Labels& labels_of(const Table& table, const Parameters& description) {
  if (!table.labels) {
    description.refuse(
        "this oracle needs labels; name their `label_column`, or a second file as `labels`");
  }
  return *table.labels;
}

}  // namespace askbench
