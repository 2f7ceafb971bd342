#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/buffer.hpp"
#include "sim/math/matrix.hpp"

namespace askbench {

/// In more dimensions a tree rules little out.
constexpr std::size_t most_tree_columns = 12;

/// A matrix's rows in nested boxes, each halved across its longest side. The rows are copied in the
/// order of the leaves, so that near rows have near places.
class KdTree {
 public:
  struct Node {
    std::uint32_t begin;       ///< Its rows are at the places from this one
    std::uint32_t end;         ///< to just before this one.
    std::uint32_t second = 0;  ///< Its second child, or 0 in a leaf. The first is the next node.
  };

  /// The matrix must have a row.
  KdTree(const Matrix& matrix, std::size_t leaf_size);

  std::size_t columns() const { return columns_; }
  /// The most rows in a leaf, unless they are all copies of one point. Those are in order of id.
  std::size_t leaf_size() const { return leaf_size_; }
  /// The root comes first.
  std::span<const Node> nodes() const { return nodes_; }
  /// For each column in turn, the least and the greatest value in a node.
  const double* box(std::size_t node) const { return &boxes_[2 * columns_ * node]; }
  /// The row at each place.
  std::span<const std::uint32_t> ids() const { return ids_.span(); }
  /// A column's value at each place.
  const double* column(std::size_t index) const { return &values_.span()[index * ids().size()]; }

 private:
  void grow(std::uint32_t begin, std::uint32_t end);
  std::uint32_t partition(std::uint32_t begin, std::uint32_t end, std::size_t side, double cut);

  std::size_t columns_;
  std::size_t leaf_size_;
  Buffer<double> values_;
  Buffer<std::uint32_t> ids_;
  std::vector<Node> nodes_;
  std::vector<double> boxes_;
};

/// Built once for all who share the matrix.
inline const KdTree& tree_of(const Matrix& matrix) {
  return matrix.derived().get("", [&] { return KdTree(matrix, 32); });
}

}  // namespace askbench
