#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/data/formats/format.hpp"

namespace askbench {

/// A column of a format that names and types its columns.
struct Column {
  std::string name;
  Holds holds = Holds::numbers;
  std::vector<std::string>
      levels{};  ///< Unless it holds numbers, each cell is an index into these.
};

/// Takes the requested columns out of a matrix, dense or sparse. The rest stay as its numbers.
/// Without `columns` they have no names and hold numbers. With them, NaN marks a missing cell.
Content split_columns(std::shared_ptr<const Matrix> cells, const Request& request,
                      std::span<const Column> columns = {});

/// The content of a file, but for its numbers, rows and layout. `collected` holds the plan's
/// categories, classes and keys, in that order.
Content content_by_plan(ColumnPlan plan, std::vector<Labels> collected);

/// The columns that a reader collects as labels, in the order that `content_by_plan` takes them.
std::vector<std::uint32_t> collected_columns(const ColumnPlan& plan);

}  // namespace askbench
