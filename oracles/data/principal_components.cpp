#include "oracles/data/principal_components.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "sim/math/kernels.hpp"
#include "sim/random.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

template <class Dense>
std::span<double> column_of(Dense& matrix, std::size_t column) {
  return {matrix.col(static_cast<Eigen::Index>(column)).data(),
          static_cast<std::size_t>(matrix.rows())};
}

/// The lower triangle of the sum of (x - centre)(x - centre)'.
Eigen::MatrixXd scatter_of(const Matrix& matrix, std::span<const double> centre) {
  constexpr std::size_t block = 128;  // Rows whose columns together stay in a core's own cache.
  const std::size_t columns = matrix.columns();
  Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(std::ssize(centre), std::ssize(centre));
  Eigen::MatrixXd rows(block, columns);
  Eigen::VectorXd row(columns);
  for (std::size_t first = 0; first < matrix.rows(); first += block) {
    rows.setZero();
    for (std::size_t i = first; i < std::min(first + block, matrix.rows()); ++i) {
      matrix.read(i, column_of(row, 0));
      add_scaled(-1, centre, column_of(row, 0));
      rows.row(static_cast<Eigen::Index>(i - first)) = row;
    }
    for_each_block(columns, 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < columns; ++i) {
        for (std::size_t j = begin; j < std::min(end, i + 1); ++j) {
          column_of(scatter, j)[i] += dot(column_of(rows, i), column_of(rows, j));
        }
      }
    });
  }
  return scatter;
}

using Vector = std::vector<double>;

/// That sum times x, without forming it. Sparse rows stay sparse.
Vector scatter_times(const Matrix& matrix, std::span<const double> centre, const Vector& x) {
  Vector y(x.size());
  if (const SparseRows* sparse = matrix.sparse()) {
    const double shift = dot(centre, x);
    double total = 0;
    for (std::size_t i = 0; i < sparse->size(); ++i) {
      const double product = sparse->dot(i, x) - shift;
      sparse->add_to(i, product, y);
      total += product;
    }
    add_scaled(-total, centre, y);
    return y;
  }
  Vector row(x.size());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    matrix.read(i, row);
    add_scaled(-1, centre, row);
    add_scaled(dot(row, x), row, y);
  }
  return y;
}

/// Takes the basis out of a vector, twice for rounding's sake, and returns the length that is left.
double orthogonalise(Vector& vector, const std::vector<Vector>& basis) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Vector& known : basis) add_scaled(-dot(known, vector), known, vector);
  }
  return length(vector);
}

/// Lanczos's method. When the basis spans an invariant subspace, it goes on from a random vector; a
/// repeated variance yields only one direction each time, so it then starts afresh `count` times.
Eigen::MatrixXd lanczos(const Matrix& matrix, std::span<const double> centre, Eigen::Index count) {
  Random random;
  std::vector<Vector> basis;
  Vector diagonal;
  Vector beside;
  Vector next(centre.size());
  double largest = 0;
  Eigen::Index starts = 0;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  for (Eigen::Index size = 1, look = 2 * count + 20;; ++size) {
    if (beside.empty() || beside.back() == 0) {
      ++starts;
      std::ranges::generate(next, [&] { return random.normal(); });
    }
    divide(next, orthogonalise(next, basis));
    next = scatter_times(matrix, centre, basis.emplace_back(next));
    diagonal.push_back(dot(basis.back(), next));
    largest = std::max(largest, length(next));
    const double left = orthogonalise(next, basis);
    beside.push_back(left > 1e-13 * largest ? left : 0);
    const bool whole = size == std::ssize(centre);
    if (!whole && (size < look || ((starts > 1 || beside.back() == 0) && starts <= count)))
      continue;
    look = size + size / 4;
    const double unit = largest > 0 ? largest : 1;
    solver.computeFromTridiagonal(Eigen::Map<Eigen::VectorXd>(diagonal.data(), size) / unit,
                                  Eigen::Map<Eigen::VectorXd>(beside.data(), size - 1) / unit);
    if (solver.info() != Eigen::Success)
      throw std::runtime_error("the principal components did not converge");
    if (whole ||
        beside.back() * solver.eigenvectors().row(size - 1).tail(count).cwiseAbs().maxCoeff() <=
            1e-13 * unit)
      break;
  }
  Eigen::MatrixXd vectors = Eigen::MatrixXd::Zero(std::ssize(centre), count);
  const Eigen::Index size = std::ssize(basis);
  for (Eigen::Index j = 0; j < count; ++j) {
    for (Eigen::Index i = 0; i < size; ++i)
      add_scaled(solver.eigenvectors()(i, size - 1 - j), basis[i], column_of(vectors, j));
  }
  return vectors;
}

/// As columns, from the largest variance down.
Eigen::MatrixXd leading_vectors(const Matrix& matrix, std::span<const double> centre,
                                Eigen::Index count) {
  if (matrix.columns() > most_components) return lanczos(matrix, centre, count);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scatter_of(matrix, centre));
  if (solver.info() != Eigen::Success)
    throw std::runtime_error("the principal components did not converge");
  return solver.eigenvectors().rightCols(count).rowwise().reverse();
}

}  // namespace

std::vector<double> principal_components(const Matrix& matrix, std::span<const double> centre,
                                         std::size_t count) {
  Eigen::MatrixXd vectors = leading_vectors(matrix, centre, static_cast<Eigen::Index>(count));
  for (std::size_t j = 0; j < count; ++j) {
    const auto vector = column_of(vectors, j);
    if (std::ranges::max(vector) < -std::ranges::min(vector)) divide(vector, -1);
  }
  return {vectors.data(), vectors.data() + vectors.size()};
}

}  // namespace askbench
