#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/neighbours/search_methods.hpp"
#include "sim/threads/parallel.hpp"

namespace askbench {

void neighbours_by_scan(const Matrix& points, const Matrix& queries, const Wanted& wanted,
                        const NeighbourSink& sink) {
  const std::size_t columns = points.columns();
  // A block of queries shares each reading of a point.
  for_each_block(queries.rows(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> block((end - begin) * columns);
    const auto query = [&](std::size_t i) {
      return std::span(block).subspan(i * columns, columns);
    };
    for (std::size_t i = 0; i < end - begin; ++i) queries.read(begin + i, query(i));
    std::vector<NearestSet> nearest(end - begin, NearestSet(wanted.count, wanted.spare));
    std::vector<double> point(columns);
    for (std::uint32_t id = 0; id < points.rows(); ++id) {
      points.read(id, point);
      for (std::size_t i = 0; i < nearest.size(); ++i)
        nearest[i].offer({distance(point, query(i), wanted.norm), id});
    }
    for (std::size_t i = 0; i < nearest.size(); ++i) sink(begin + i, nearest[i].sorted());
  });
}

}  // namespace askbench
