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

/// All the rows of a table as its files hold them, before columns are encoded.
struct StoredTable {
  /// Its labels are the table's, from wherever they came. Its class columns are those of `where`.
  Content content;
  std::optional<Labels> groups;
};

/// Reads the files that a data table names, once for all tables that read them alike.
const StoredTable& stored_table(const Parameters& description, const Inputs& inputs);

/// Some columns of a file, each as classes.
std::vector<Labels> read_class_columns(const Value& path, std::vector<Value> columns,
                                       const Inputs& inputs);

/// Every column of a file as a category. If they have no names, they are "column 0" and so on.
Content read_text_columns(const Value& path, const Inputs& inputs);

/// The rows that a table's `rows` and `where` keep.
std::vector<std::uint32_t> kept_rows(const StoredTable& stored, const Parameters& description);

}  // namespace askbench
