#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace askbench {

struct Request;

/// What the cells of a column are. A file may declare categories, which are then encoded one-hot;
/// other text waits for the user to say what it is for.
enum class Holds : std::uint8_t { numbers, categories, text };

/// Which of a file's columns serve what. Columns are counted from 0.
struct ColumnPlan {
  ColumnPlan() = default;
  /// `header` is empty if the columns have no names, and `holds` if they all hold numbers.
  ColumnPlan(const Request& request, std::size_t columns, std::span<const std::string> header,
             std::span<const Holds> holds);

  /// A column's name in the header, or else "column 3".
  std::string name(std::uint32_t column) const;

  std::size_t count = 0;
  std::vector<std::string> names;
  std::vector<std::uint32_t> numbers;
  std::vector<std::uint32_t> categories;
  /// The categories that hold text, and that the request did not ask for. In rising order.
  std::vector<std::uint32_t> unasked;
  std::vector<std::uint32_t> classes;  ///< In the request's order; for a file of labels, its own.
  std::vector<std::uint32_t> keys;     ///< The columns by which another file might name the rows.
};

}  // namespace askbench
