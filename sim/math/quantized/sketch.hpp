#pragma once

#include <vector>

#include "sim/math/quantized/subspace.hpp"

namespace askbench {

/// The directions P along which rows are projected for pruning. They only make bounds tight: any
/// others must give the same decisions, so no learner may build its model from them.
struct Basis : Subspace {
  explicit Basis(const Matrix& matrix);
};

/// A matrix's rows in two cheap forms, both in 16 bits: whole, and projected onto a basis. A row's
/// residual is the part of it that lies outside the basis.
struct Sketch {
  /// The basis need outlive only this call.
  Sketch(const Matrix& matrix, const Basis& basis);

  RoundedRows whole;
  RoundedRows projections;
  /// At least the distance from a rounded projection to P x, and from a rounded row to x.
  std::vector<double> projection_errors;
  std::vector<double> residual_lengths;  ///< Upper bounds.
};

/// A matrix's sketch along its own basis.
struct OwnSketch {
  explicit OwnSketch(const Matrix& matrix) : basis(matrix), sketch(matrix, basis) {}

  Basis basis;
  Sketch sketch;
};

/// Built once for all who share the matrix.
inline const OwnSketch& sketch_of(const Matrix& matrix) {
  return matrix.derived().get("", [&] { return OwnSketch(matrix); });
}

}  // namespace askbench
