#include "oracles/data/formats/scipy_sparse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

std::vector<double> values_of(const Archive& archive, const std::string& name) {
  if (std::ranges::count(archive.names(), name) == 0)
    throw FormatError(fmt::format("the sparse matrix lacks its array {}", name));
  Array array = archive.array(name);
  if (array.shape.size() != 1) throw FormatError(fmt::format("array {} is not a vector", name));
  if (array.shape[0] == 0) return {};
  const auto matrix = as_cells(std::move(array)).matrix;
  std::vector<double> values(matrix->rows());
  for (std::size_t i = 0; i < values.size(); ++i) matrix->read(i, std::span(values).subspan(i, 1));
  return values;
}

std::vector<std::uint32_t> indices_of(const Archive& archive, const std::string& name,
                                      std::size_t count, std::size_t end) {
  std::vector<std::uint32_t> indices;
  for (const double value : values_of(archive, name)) {
    if (value < 0 || value >= static_cast<double>(end) || value != std::floor(value)) {
      throw FormatError(
          fmt::format("array {}: found {}, expected a whole number below {}", name, value, end));
    }
    indices.push_back(static_cast<std::uint32_t>(value));
  }
  if (indices.size() != count)
    throw FormatError(fmt::format("array {} has {} values, not {}", name, indices.size(), count));
  return indices;
}

/// The row (or, in CSC, the column) of each entry.
std::vector<std::uint32_t> expanded_pointers(const Archive& archive, std::size_t lines,
                                             std::size_t entries) {
  const auto starts = indices_of(archive, "indptr", lines + 1, entries + 1);
  if (!std::ranges::is_sorted(starts) || starts.front() != 0 || starts.back() != entries) {
    throw FormatError(fmt::format("array indptr does not rise from 0 to {}", entries));
  }
  std::vector<std::uint32_t> line_of;
  for (std::uint32_t line = 0; line < lines; ++line) line_of.resize(starts[line + 1], line);
  return line_of;
}

SparseRows gathered(std::size_t row_count, const std::vector<std::uint32_t>& rows,
                    const std::vector<std::uint32_t>& columns, const std::vector<double>& values) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto place = [&](std::uint32_t i) { return std::uint64_t{rows[i]} << 32U | columns[i]; };
  if (!std::ranges::is_sorted(order, {}, place)) std::ranges::stable_sort(order, {}, place);
  SparseRows sparse;
  for (std::size_t i = 0; i < order.size(); ++i) {
    while (sparse.size() < rows[order[i]]) sparse.end_row();
    if (i > 0 && place(order[i]) == place(order[i - 1])) {
      sparse.values.back() += values[order[i]];
    } else {
      sparse.push(columns[order[i]], values[order[i]]);
    }
  }
  while (sparse.size() < row_count) sparse.end_row();
  return sparse;
}

}  // namespace

bool is_scipy_sparse(const std::vector<std::string>& names) {
  return std::ranges::all_of(std::array{"format", "shape", "data"},
                             [&](const char* name) { return std::ranges::count(names, name) > 0; });
}

Cells read_scipy_sparse(const Archive& archive) {
  Array stored_form = archive.array("format");
  stored_form.shape = {1};
  const std::string form = as_labels(stored_form).classes[0];
  if (form != "csr" && form != "csc" && form != "coo") {
    throw FormatError(
        fmt::format("its sparse form is {}; save the matrix after .tocsr()", printable(form)));
  }
  const auto shape = indices_of(archive, "shape", 2, std::size_t{1} << 32U);
  checked_size({}, {shape[0], shape[1]});
  const std::vector<double> values = values_of(archive, "data");
  const auto axis = [&](std::size_t index, const char* compressed, const char* coordinates) {
    if (form == compressed) return expanded_pointers(archive, shape[index], values.size());
    return indices_of(archive, form == "coo" ? coordinates : "indices", values.size(),
                      shape[index]);
  };
  return {std::make_shared<SparseMatrix>(
              shape[1], gathered(shape[0], axis(0, "csr", "row"), axis(1, "csc", "col"), values)),
          std::ranges::any_of(values, [](double value) { return std::isnan(value); })};
}

}  // namespace askbench
