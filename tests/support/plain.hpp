#pragma once

// The plain versions that the tuned code must agree with, and awkward data to try them on.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/math/neighbours/neighbours.hpp"
#include "sim/math/ridge/linear_scores.hpp"
#include "sim/random.hpp"

namespace askbench::test {

/// Ridge regression from its definition, in extended precision: V is summed, and factored anew.
class PlainRidge {
 public:
  PlainRidge(std::size_t dimension, double ridge);

  void add(std::span<const double> x, double y);
  Prediction predict(std::span<const double> x) const;
  double log_det() const;

 private:
  using Vector = std::vector<long double>;
  Vector whiten(Vector x) const;
  void factor();

  double ridge_;
  std::vector<Vector> gram_;
  Vector moments_;
  std::vector<Vector> lower_;
  Vector whitened_moments_;
};

/// Every point, sorted by (distance, id).
std::vector<Neighbour> plain_neighbours(const Matrix& points, std::span<const double> query,
                                        Norm norm = Norm::euclidean);

/// "gaussian", "low-rank", "duplicates", "lattice", "offset", "tiny", "huge", "uneven", "sparse".
const std::vector<std::string>& pool_kinds();
std::shared_ptr<const Matrix> make_pool(const std::string& kind, std::size_t rows,
                                        std::size_t columns, Random& random);
std::shared_ptr<const Matrix> sparse_copy(const Matrix& matrix);

}  // namespace askbench::test
