#include "oracles/data/formats/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace askbench {
namespace {

std::vector<Labels> labels_in(const Matrix& matrix, std::span<const std::uint32_t> columns) {
  std::vector<LabelCollector> collectors(columns.size());
  for (LabelCollector& collector : collectors) collector.reserve(matrix.rows());
  // A few rows at a time, so that each collector is given a run of values.
  constexpr std::size_t block = 32;
  std::vector<std::vector<double>> rows(block);
  for (std::size_t first = 0; first < matrix.rows() && !columns.empty(); first += block) {
    const std::size_t count = std::min(block, matrix.rows() - first);
    for (std::size_t row = 0; row < count; ++row) rows[row] = matrix.row(first + row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::size_t row = 0; row < count; ++row)
        collectors[i].add(rows[row][columns[i]], first + row);
    }
  }
  std::vector<Labels> labels(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) labels[i] = std::move(collectors[i]).finish();
  return labels;
}

}  // namespace

ColumnPlan::ColumnPlan(const Request& request, std::size_t count,
                       std::span<const std::string> names) {
  const auto place = [&](const Value& column) {
    return static_cast<std::uint32_t>(find_column(column, count, names));
  };
  std::ranges::transform(request.class_columns, std::back_inserter(classes), place);
  if (request.label_count) {
    if (!classes.empty()) return;
    if (count != 1) {
      throw FormatError(fmt::format(
          "it has {} values in a row; labels have one, unless `label_column` chooses it", count));
    }
    classes = {0};
    return;
  }
  enum class Use : std::uint8_t { number, category, other };
  std::vector uses(count, request.all_categorical ? Use::category : Use::number);
  for (const Value& column : request.categorical) uses[place(column)] = Use::category;
  for (const Value& column : request.ignored) uses[place(column)] = Use::other;
  for (const std::uint32_t column : classes) uses[column] = Use::other;
  for (std::uint32_t column = 0; column < count; ++column) {
    if (uses[column] == Use::number) numbers.push_back(column);
    if (uses[column] == Use::category) categories.push_back(column);
  }
}

Content split_columns(std::shared_ptr<const Matrix> matrix, const Request& request) {
  ColumnPlan plan(request, matrix->columns(), {});
  Content content{.rows = matrix->rows()};
  if (plan.numbers.size() == matrix->columns()) {
    content.numbers = std::move(matrix);
    return content;
  }
  if (matrix->sparse() != nullptr) {
    throw FormatError(
        "it is sparse, so its columns cannot serve as labels, categories or domains, or be "
        "ignored");
  }
  content.class_columns = labels_in(*matrix, plan.classes);
  content.categories = labels_in(*matrix, plan.categories);
  for (const std::uint32_t column : plan.categories)
    content.category_names.push_back(fmt::format("column {}", column));
  if (!plan.numbers.empty())
    content.numbers = select_columns(std::move(matrix), std::move(plan.numbers));
  return content;
}

}  // namespace askbench
