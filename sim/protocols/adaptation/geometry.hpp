#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/math/neighbours/neighbour_lists.hpp"
#include "sim/protocols/adaptation.hpp"

namespace askbench {

/// An adaptation set-up under one distance and one order of ties. Points are known by ids: the
/// source's rows, and then the target's. The searches behind it are made once for all the learners
/// and trials that share the set-up.
class Geometry {
 public:
  using Points = Adaptation::Points;

  /// The declaration of `distance`.
  static Parameter parameter();
  /// The geometry in which the lowest id wins ties, so a source point wins against a target point.
  /// It lives as long as the set-up.
  static const Geometry& of(const Adaptation::Setup& setup, const std::string& distance);

  /// The set-up must outlive this.
  Geometry(const Adaptation::Setup& setup, const std::string& distance, TieOrder ties);
  explicit Geometry(const Briefing<Adaptation>& briefing)
      : Geometry(briefing.setup, briefing.parameters["distance"].text(), briefing.ties) {}

  Norm norm() const { return norm_; }
  TieOrder ties() const { return ties_; }
  const Points& source() const { return source_; }
  const Points& target() const { return target_; }
  std::uint32_t sources() const { return static_cast<std::uint32_t>(source_->rows()); }
  /// Other points, in the coordinates in which `norm()` gives the distance.
  const Points& embedded(const Points& points) const;

  /// For each target point x, the others in its neighbourhood N(x): its k' - 1 nearest among the
  /// source and the target.
  const TrialNeighbours& neighbourhoods(std::size_t k_prime) const;
  /// For each source point, its nearest others among the source and the target.
  const TrialNeighbours& around_sources(std::size_t count) const;
  /// For each target point, its nearest others in the target.
  const TrialNeighbours& within_target(std::size_t count) const;
  /// The source points nearest to each of these embedded points, with their distances.
  const TrialNeighbours& nearest_sources(const Points& points, std::size_t count) const;
  /// The target points nearest to each of these embedded points, with their distances.
  const TrialNeighbours& nearest_targets(const Points& points, std::size_t count) const;

  /// How many of these are source points.
  std::size_t sources_in(std::span<const std::uint32_t> ids) const;

 private:
  enum class Among : std::uint8_t { source, target, both };

  const TrialNeighbours& search(Among among, const Points& queries,
                                NeighbourTable::Request request) const;

  const Cache& shared_;  ///< What is derived under this distance, whatever the order of ties.
  Cache settled_;
  TieOrder ties_;
  bool angular_;
  Norm norm_;
  Points source_;
  Points target_;
};

}  // namespace askbench
