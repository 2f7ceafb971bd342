#pragma once

#include <span>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/math/quantized/interleaved_rows.hpp"
#include "sim/random.hpp"

namespace askbench {

/// Gram-Schmidt, twice over. A row that lies in the span of those before it is drawn afresh.
void orthonormalise(std::span<double> rows, std::size_t columns, Random& random);

/// Orthonormal directions P along which a matrix's rows mostly lie. They only make bounds tight:
/// any other directions would give the same decisions.
class Basis {
 public:
  explicit Basis(const Matrix& matrix);

  std::size_t size() const { return panels_.size() * InterleavedRows::size; }
  /// Writes P x, in double precision.
  void project(std::span<const double> x, std::span<double> head) const;
  /// Nearly P x for each listed rounded row, one after another.
  std::vector<double> project(const RoundedRows& rows, std::span<const std::uint32_t> listed) const;
  /// A bound on the length of the difference.
  double error(const Rounding& x) const { return x.error + x.length * error_; }

 private:
  Buffer<double> directions_;
  std::vector<InterleavedRows> panels_;
  double error_ = 0;  ///< The Frobenius norm of the directions' rounding errors.
};

/// A matrix's rows in two cheap forms: whole, and as a short head of coordinates along a basis.
struct Sketch {
  /// The basis must outlive only this call.
  Sketch(const Matrix& matrix, const Basis& basis);

  RoundedRows whole;
  RoundedRows heads;
  /// At least the distance from a rounded head to P x, and from a rounded row to x.
  std::vector<double> head_errors;
  std::vector<double> tail_lengths;  ///< At least the length of the part of x outside the basis.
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
