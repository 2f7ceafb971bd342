#pragma once

#include <string>
#include <vector>

#include "oracles/data/dataset.hpp"
#include "scenarios/parse/document.hpp"
#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {

using Rows = std::vector<std::vector<double>>;

inline Rows rows_of(const Matrix& matrix) {
  Rows rows(matrix.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = matrix.row(row);
  return rows;
}

inline std::vector<std::string> names_of(const Table& table) {
  const Labels labels = table.labels.value_or(Labels{});
  std::vector<std::string> names(labels.ids.size());
  for (std::size_t row = 0; row < names.size(); ++row) names[row] = labels.classes[labels.ids[row]];
  return names;
}

/// Loads tables from files in a scratch folder.
class Tables : public ::testing::Test {
 protected:
  void write(const std::string& name, const std::string& content) const {
    scratch_.write(name, content);
  }
  std::string path(const std::string& name) const { return scratch_.path(name); }

  /// `keys` are the lines of a data table.
  Table load(const std::string& keys, const Streams& streams = {}) const {
    return draw_table(
        resolve(parse_toml(keys, {"test.toml", scratch_.path("")}), *data_table().fields), Inputs{},
        streams);
  }
  Rows rows(const std::string& keys) const { return rows_of(*load(keys).features); }
  std::string refused(const std::string& keys) const {
    return refusal([&] { load(keys); });
  }

 private:
  Scratch scratch_;
};

}  // namespace askbench::test
