#include "oracles/data/formats/columns.hpp"

#include <algorithm>
#include <cmath>

#include "oracles/data/cell_reader.hpp"
#include "oracles/data/text.hpp"

namespace askbench {
namespace {

void collect_cell(LabelCollector& collector, double cell, const Column* column) {
  if (std::isnan(cell)) return collector.add("");
  if (column == nullptr || column->holds == Holds::numbers) return collector.add(cell);
  collector.add(trimmed(column->levels.at(static_cast<std::size_t>(cell))));
}

std::vector<Labels> labels_in(const Matrix& matrix, std::span<const std::uint32_t> places,
                              std::span<const Column> columns) {
  std::vector<LabelCollector> collectors(places.size());
  for (LabelCollector& collector : collectors) collector.reserve(matrix.rows());
  // A few rows at a time, so that each collector is given a run of values.
  constexpr std::size_t block = 32;
  std::vector<double> cells(block * places.size());
  CellReader reader(matrix);
  for (std::size_t first = 0; first < matrix.rows() && !places.empty(); first += block) {
    const std::size_t count = std::min(block, matrix.rows() - first);
    for (std::size_t row = 0; row < count; ++row) {
      const std::span<const double> values = reader.row(first + row);
      for (std::size_t i = 0; i < places.size(); ++i) cells[i * block + row] = values[places[i]];
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Column* column = columns.empty() ? nullptr : &columns[places[i]];
      for (const double cell : std::span(cells).subspan(i * block, count))
        collect_cell(collectors[i], cell, column);
    }
  }
  std::vector<Labels> labels(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) labels[i] = std::move(collectors[i]).finish();
  return labels;
}

std::shared_ptr<const Matrix> numbers_in(std::shared_ptr<const Matrix> cells,
                                         const std::vector<std::uint32_t>& places) {
  if (places.empty()) return nullptr;
  if (places.size() == cells->columns()) return cells;
  if (cells->sparse() == nullptr) return select_columns(std::move(cells), places);
  std::vector<double> weights(cells->columns());
  for (const std::uint32_t place : places) weights[place] = 1;
  return weigh_columns(std::move(cells), weights);
}

}  // namespace

std::vector<std::uint32_t> collected_columns(const ColumnPlan& plan) {
  std::vector<std::uint32_t> places = plan.categories;
  std::ranges::copy(plan.classes, std::back_inserter(places));
  std::ranges::copy(plan.keys, std::back_inserter(places));
  return places;
}

Content content_by_plan(ColumnPlan plan, std::vector<Labels> collected) {
  Content content;
  auto next = std::make_move_iterator(collected.begin());
  for (const std::uint32_t column : plan.categories) {
    content.categories.push_back(*next++);
    content.category_names.push_back(plan.name(column));
  }
  for (std::size_t i = 0; i < plan.classes.size(); ++i) content.class_columns.push_back(*next++);
  for (const std::uint32_t column : plan.keys)
    content.keys.push_back({plan.name(column), !plan.names.empty(), *next++});
  if (!plan.names.empty()) {
    for (const std::uint32_t column : plan.numbers)
      content.number_names.push_back(plan.names[column]);
  }
  content.plan = std::move(plan);
  return content;
}

Content split_columns(std::shared_ptr<const Matrix> cells, const Request& request,
                      std::span<const Column> columns) {
  std::vector<std::string> names;
  std::vector<Holds> holds;
  for (const Column& column : columns) {
    names.push_back(column.name);
    holds.push_back(column.holds);
  }
  ColumnPlan plan(request, cells->columns(), names, holds);
  std::vector<Labels> collected = labels_in(*cells, collected_columns(plan), columns);
  Content content = content_by_plan(std::move(plan), std::move(collected));
  content.rows = cells->rows();
  content.may_lack_numbers = !columns.empty();
  content.numbers = numbers_in(std::move(cells), content.plan.numbers);
  return content;
}

}  // namespace askbench
