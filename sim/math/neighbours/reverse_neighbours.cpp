#include "sim/math/neighbours/reverse_neighbours.hpp"

#include <algorithm>

#include "sim/item.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {

ReverseNeighbours::ReverseNeighbours(const Matrix& rows, Norm norm)
    : rows_(rows),
      norm_(norm),
      tree_(rows.columns() <= most_tree_columns ? &tree_of(rows) : nullptr),
      reaches_(rows.rows(), HUGE_VAL),
      node_reaches_(tree_ != nullptr ? tree_->nodes().size() : 0, HUGE_VAL),
      row_(rows.columns()) {
  if (tree_ == nullptr && norm == Norm::euclidean && sketch_of(rows).basis.size() > 0)
    sketch_ = &sketch_of(rows);
}

std::span<const Neighbour> ReverseNeighbours::find(std::span<const double> point) {
  found_.clear();
  if (tree_ != nullptr) {
    visit(0, point);
  } else if (sketch_ != nullptr) {
    screen(point);
  } else {
    for (std::uint32_t row = 0; row < rows_.rows(); ++row) consider(row, point);
  }
  return found_;
}

void ReverseNeighbours::consider(std::uint32_t row, std::span<const double> point) {
  rows_.read(row, row_);
  const double gap = distance(point, row_, norm_);
  if (gap <= reaches_[row]) found_.push_back({gap, row});
}

void ReverseNeighbours::screen(std::span<const double> point) {
  const auto& [basis, sketch] = *sketch_;
  std::vector<double> projection(basis.size());
  basis.project(point, projection);
  RoundedRows rounded(1, projection.size());
  rounded.set(0, projection);
  const Rounding own = rounded.rounding(0);
  // With room for the projection's own rounding, and for squares that underflow.
  const double slack = own.error + 1e-9 * length(point) + 1e-150;
  std::vector<std::int32_t> products(rows_.rows());
  sketch.projections.products(first_items(rows_.rows()), rounded[0], products);
  for (std::uint32_t row = 0; row < rows_.rows(); ++row) {
    const double least = rounded_distance(own, sketch.projections.rounding(row), products[row]) -
                         sketch.projection_errors[row] - slack;
    if (least <= std::sqrt(reaches_[row])) consider(row, point);
  }
}

void ReverseNeighbours::visit(std::size_t node, std::span<const double> point) {
  const double* box = tree_->box(node);
  for (std::size_t j = 0; j < point.size(); ++j)
    row_[j] = std::clamp(point[j], box[2 * j], box[2 * j + 1]);
  if (distance(point, row_, norm_) > node_reaches_[node]) return;
  const KdTree::Node& here = tree_->nodes()[node];
  if (here.second != 0) {
    visit(node + 1, point);
    visit(here.second, point);
    node_reaches_[node] = std::max(node_reaches_[node + 1], node_reaches_[here.second]);
    return;
  }
  node_reaches_[node] = 0;
  for (const std::uint32_t row : tree_->ids().subspan(here.begin, here.end - here.begin)) {
    consider(row, point);
    node_reaches_[node] = std::max(node_reaches_[node], reaches_[row]);
  }
}

}  // namespace askbench
