#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/math/buffer.hpp"
#include "sim/math/neighbours/neighbour_lists.hpp"
#include "sim/protocols/adaptation.hpp"

namespace askbench {

/// An adaptation set-up under one distance, with the neighbours that its learners share. Points are
/// known by ids: the source's rows, and then the target's. Equal distances go by id.
class Geometry {
 public:
  using Points = Adaptation::Points;

  /// For each target point x, the others in N(x): its k' - 1 nearest among the source and target.
  struct Neighbourhoods {
    std::size_t width = 0;
    Buffer<std::uint32_t> ids;

    std::span<const std::uint32_t> operator[](std::size_t x) const {
      return ids.span().subspan(x * width, width);
    }
  };

  /// The declaration of `distance`.
  static Parameter parameter();
  static const Geometry& of(const Adaptation::Setup& setup, const std::string& distance);

  Norm norm() const { return norm_; }
  const Points& source() const { return source_; }
  const Points& target() const { return target_; }
  std::uint32_t sources() const { return static_cast<std::uint32_t>(source_->rows()); }
  /// Other points, in the coordinates in which `norm()` gives the distance.
  const Points& embedded(const Points& points) const;

  const Neighbourhoods& neighbourhoods(std::size_t k_prime) const;
  /// How many of N(x) are source points.
  std::size_t sources_in(std::span<const std::uint32_t> neighbourhood) const;
  /// The source points nearest to each of these, which are embedded.
  const NeighbourLists& nearest_sources(const Points& points, std::size_t count) const;
  /// Likewise the target points.
  const NeighbourLists& nearest_targets(const Points& points, std::size_t count) const;
  /// For each target point, the nearest among the source and the target points before it. Only the
  /// last `window` rounds count, the source having come in the round before the first.
  const NeighbourLists& nearest_earlier(std::size_t count, std::size_t window) const;

 private:
  Geometry(const Adaptation::Setup& setup, const std::string& distance);

  const NeighbourLists& nearest_among(const Points& among, std::uint32_t first_id,
                                      const Points& points, std::size_t count) const;

  Cache cache_;
  bool angular_;
  Norm norm_;
  Points source_;
  Points target_;
};

}  // namespace askbench
