#pragma once

#include <span>
#include <vector>

#include "sim/math/matrix.hpp"
#include "sim/math/quantized/interleaved_rows.hpp"
#include "sim/random.hpp"

namespace askbench {

/// Gram-Schmidt, twice over. A row that lies in the span of those before it is drawn afresh.
void orthonormalise(std::span<double> rows, std::size_t columns, Random& random);

/// Subspace iteration on rows drawn with replacement, which starts from the first of them.
struct SubspaceIteration {
  std::size_t directions;  ///< A multiple of `InterleavedRows::size`.
  std::size_t samples;     ///< At least as many.
  int iterations;
};

/// Orthonormal directions P that approach a matrix's leading right singular vectors. Products are
/// taken of 16-bit rows.
class Subspace {
 public:
  Subspace(const Matrix& matrix, const SubspaceIteration& method);

  std::size_t size() const { return panels_.size() * InterleavedRows::size; }
  /// Writes P x, in double precision.
  void project(std::span<const double> x, std::span<double> projection) const;
  /// Nearly P x for each listed rounded row, one after another.
  std::vector<double> project(const RoundedRows& rows, std::span<const std::uint32_t> listed) const;
  /// A bound on the distance between that and P x.
  double error(const Rounding& x) const { return x.error + x.length * error_; }

 private:
  Buffer<double> directions_;
  std::vector<InterleavedRows> panels_;
  double error_ = 0;  ///< The Frobenius norm of the directions' rounding errors.
};

}  // namespace askbench
