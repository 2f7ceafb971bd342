#pragma once

#include <span>
#include <vector>

#include "sim/math/neighbours/kd_tree.hpp"
#include "sim/math/neighbours/neighbours.hpp"
#include "sim/math/quantized/sketch.hpp"

namespace askbench {

/// Finds the rows of a dense matrix that a point is near enough to, each row having its own reach.
class ReverseNeighbours {
 public:
  /// Every reach starts infinite. The matrix must outlive this.
  ReverseNeighbours(const Matrix& rows, Norm norm);

  /// A reach may only shrink.
  void set_reach(std::size_t row, double reach) { reaches_[row] = reach; }

  /// The rows whose distance from the point is at most their reach, in any order.
  std::span<const Neighbour> find(std::span<const double> point);

 private:
  void consider(std::uint32_t row, std::span<const double> point);
  void screen(std::span<const double> point);
  void visit(std::size_t node, std::span<const double> point);

  const Matrix& rows_;
  Norm norm_;
  const KdTree* tree_;                 ///< Null in high dimensions.
  const OwnSketch* sketch_ = nullptr;  ///< Null unless its projections bound the distances.
  std::vector<double> reaches_;
  std::vector<double> node_reaches_;  ///< For each node, a bound on its rows' reaches.
  std::vector<double> row_;
  std::vector<Neighbour> found_;
};

}  // namespace askbench
