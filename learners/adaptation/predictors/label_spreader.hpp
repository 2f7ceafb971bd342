#pragma once

#include <span>
#include <vector>

#include "sim/protocols/adaptation/geometry.hpp"

namespace askbench {

/// The target's graph of nearest neighbours, through which a label's influence spreads.
class TargetGraph {
 public:
  /// Each point is joined to its `k` nearest, by a weight of one over their rank.
  TargetGraph(const Geometry& geometry, std::size_t k);

  /// A row for each point, in which a link may come twice.
  const SparseRows& links() const { return links_; }
  double degree(Item x) const { return degrees_[x]; }

 private:
  SparseRows links_;
  std::vector<double> degrees_;
};

/// Finds each point's chance of reaching an origin, by a walk on the graph that may end at every
/// step. Only the origin's surroundings are visited (Andersen, Chung and Lang, FOCS 2006).
class LabelSpreader {
 public:
  struct Influence {
    Item x;
    double strength;
  };

  /// `persistence` is the chance that the walk goes on.
  LabelSpreader(const TargetGraph& graph, double persistence);

  /// The points that it reaches, with the origin first. Valid until the next call.
  std::span<const Influence> from(Item origin);

 private:
  const TargetGraph& graph_;
  double persistence_;
  std::vector<double> settled_;
  std::vector<double> moving_;
  std::vector<Influence> reached_;
};

}  // namespace askbench
