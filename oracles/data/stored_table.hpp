#pragma once

#include <optional>
#include <vector>

#include "oracles/data/formats/format.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// What `read` makes of a file's bytes. A fault is reported with the file's name, at its key.
template <class Read>
auto from_file(const Value& path, const Inputs& inputs, const Read& read) {
  try {
    return read(inputs.file(path));
  } catch (const FormatError& error) {
    path.refuse(path.path().string() + ": " + error.what());
  }
}

/// What a request takes from a file, or from the data in memory that its path stands for.
Content read_file(const Value& path, const Inputs& inputs, const Request& request);

/// Where a row lies in its file, for a message: "line 7", or "row 5 (from 0)".
std::string row_place(const Content& content, std::size_t row);

/// All the rows of a table as its files hold them, before any column is judged or encoded.
struct StoredTable {
  /// Its labels are the table's, from wherever they came. Its class columns are those of `where`.
  Content content;
  std::optional<Labels> groups;
};

/// Reads the files that a data table names.
StoredTable read_stored_table(const Parameters& description, const Inputs& inputs);

/// The same, but once for all tables that read their files alike.
const StoredTable& stored_table(const Parameters& description, const Inputs& inputs);

/// The columns of a data table's file that are not features, and so may name its rows.
std::vector<KeyColumn> read_keys(const Parameters& description, const Inputs& inputs);

/// One column of a data table's file, as it is written.
Labels read_table_column(const Parameters& description, const Value& column, const Inputs& inputs);

/// Whether a data table asks for rows and columns to be paired by position.
bool by_position(const Parameters& description);

/// Some columns of a file, each as ids. A cell that is empty is refused.
std::vector<Labels> read_class_columns(const Value& path, std::vector<Value> columns,
                                       const Inputs& inputs);

/// Every column of the file at `path` as a category, with the layout that the `layout_parameters`
/// among `settings` give. If the columns have no names, they are "column 0" and so on. A first row
/// that has one of the `wanted` names is a header.
Content read_text_columns(const Value& path, const Parameters& settings, std::vector<Value> wanted,
                          const Inputs& inputs);

/// The parameters that say how a text file is laid out.
std::vector<Parameter> layout_parameters();

/// The rows that a table's `rows` and `where` keep.
std::vector<std::uint32_t> kept_rows(const StoredTable& stored, const Parameters& description);

}  // namespace askbench
