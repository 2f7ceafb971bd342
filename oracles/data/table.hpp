#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracles/data/labels.hpp"
#include "sim/math/matrix.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// Rows of features, with what is known of each.
struct Table {
  std::shared_ptr<const Matrix> features;
  std::optional<Labels> labels{};
  std::optional<Labels> groups{};  ///< Rows that a split keeps together.
  /// Null if the features have no names.
  std::shared_ptr<const std::vector<std::string>> feature_names{};
  std::string layout{};       ///< How its file was read.
  std::size_t file_size = 0;  ///< The rows that its file has.
  std::vector<std::uint32_t>
      file_rows{};  ///< Where each row came from; empty if they are all there.

  std::size_t rows() const { return features->rows(); }
  Table select(std::vector<std::uint32_t> rows) const;
  /// What was understood of it, in a few lines of which the first starts with `name`.
  std::vector<std::string> describe(std::string_view name) const;
};

/// The type of a parameter that names a column.
Type column_name();

/// The type of a parameter that describes a data table.
Type data_table();

/// The labels of a table that must have some.
const Labels& labels_of(const Table& table, const Parameters& description);

}  // namespace askbench
