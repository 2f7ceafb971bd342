#pragma once

#include <functional>
#include <memory>

#include "oracles/data/table.hpp"
#include "sim/settings/parameters.hpp"

namespace askbench {

/// A fitted transform. What it returns computes each dense row when that is read.
using Transform = std::function<std::shared_ptr<const Matrix>(std::shared_ptr<const Matrix>)>;

/// The type of one entry of a `transform` list.
Type transform_step();

/// Fits one step to a matrix.
Transform fit_transform(const Value& step, const Matrix& matrix);

/// Whether a table's missing numbers were left as NaN, for `fill_missing`.
bool needs_filling(const Parameters& description);

/// Replaces each NaN of the `filled` tables by its column's mean over the `fitted` ones, or by 0 if
/// those have no value there. It comes before any transform.
void fill_missing(const std::vector<Table>& fitted, const std::vector<Table*>& filled);

/// Fits each step in turn to the rows of all the `fitted` tables together, and applies it to those
/// and to the `others`.
void transform_tables(const Value& steps, const std::vector<Table*>& fitted,
                      const std::vector<Table*>& others);

}  // namespace askbench
