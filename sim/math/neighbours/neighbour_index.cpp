#include <algorithm>

#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/neighbours/search_methods.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// A row's distance from the origin.
double size_of(std::span<const double> values, Norm norm) {
  double sum = 0;
  for (const double value : values) sum += distance_term(value, norm);
  return sum;
}

struct InvertedIndex {
  InvertedIndex(const Matrix& points, Norm norm)
      : postings(points.sparse()->transposed(points.columns())), sizes(points.rows()) {
    for (std::size_t id = 0; id < sizes.size(); ++id)
      sizes[id] = size_of(points.sparse()->values_of(id), norm);
  }

  /// The distance between two rows is the sum of their sizes, corrected for each shared column.
  void correct(std::uint32_t column, double value, Norm norm, std::span<double> distances) const {
    if (norm == Norm::euclidean) {
      postings.add_to(column, -2 * value, distances);
      return;
    }
    for (std::size_t i = postings.starts[column]; i < postings.starts[column + 1]; ++i) {
      const double other = postings.values[i];
      distances[postings.columns[i]] += std::abs(value - other) - std::abs(value) - std::abs(other);
    }
  }

  SparseRows postings;
  std::vector<double> sizes;
};

}  // namespace

double sparse_distance(const SparseRows& a, std::size_t row_a, const SparseRows& b,
                       std::size_t row_b, Norm norm) {
  double sum = 0;
  for (std::size_t i = a.starts[row_a], j = b.starts[row_b];
       i < a.starts[row_a + 1] || j < b.starts[row_b + 1];) {
    const std::uint32_t column_a = i < a.starts[row_a + 1] ? a.columns[i] : ~0U;
    const std::uint32_t column_b = j < b.starts[row_b + 1] ? b.columns[j] : ~0U;
    const double gap =
        (column_a <= column_b ? a.values[i++] : 0) - (column_b <= column_a ? b.values[j++] : 0);
    sum += distance_term(gap, norm);
  }
  return sum;
}

void neighbours_by_index(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                         const NeighbourSink& sink) {
  // Distances from the index are off by less than this share of the two rows' sizes.
  constexpr double slack = 1e-9;
  const Norm norm = wanted.norm;
  const InvertedIndex& index = points.derived().get(norm == Norm::euclidean ? "2" : "1",
                                                    [&] { return InvertedIndex(points, norm); });
  const SparseRows& asked = *queries.sparse();
  for_each_block(queries.rows(), 64, [&](std::size_t begin, std::size_t end) {
    NearestSet upper_bounds(wanted.count);
    NearestSet nearest(wanted.count, wanted.spare);
    std::vector<double> rough;
    for (std::size_t query = begin; query < end; ++query) {
      const auto values = asked.values_of(query);
      const double size = size_of(values, norm);
      rough = index.sizes;
      for (std::size_t i = 0; i < values.size(); ++i)
        index.correct(asked.columns_of(query)[i], values[i], norm, rough);
      const auto bound = [&](std::uint32_t id, double side) {
        return size + rough[id] + side * slack * (size + index.sizes[id]);
      };
      upper_bounds.clear();
      for (std::uint32_t id = 0; id < rough.size(); ++id) upper_bounds.offer({bound(id, 1), id});
      const double reach = upper_bounds.reach() + 1e-300;
      nearest.clear();
      for (std::uint32_t id = 0; id < rough.size(); ++id) {
        if (bound(id, -1) <= reach)
          nearest.offer({sparse_distance(*points.sparse(), id, asked, query, norm), id});
      }
      sink(query, nearest.sorted());
    }
  });
}

}  // namespace askbench
