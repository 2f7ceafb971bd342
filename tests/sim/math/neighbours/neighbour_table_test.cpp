#include "sim/math/neighbours/neighbour_table.hpp"

#include <algorithm>
#include <atomic>

#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

/// Rows between which many distances are equal.
std::shared_ptr<const Matrix> tied_rows(const std::string& kind, std::size_t rows,
                                        std::size_t columns, Random& random) {
  if (kind == "lattice" || kind == "duplicates") return make_pool(kind, rows, columns, random);
  if (kind == "one-hot") columns = rows;  // All are equally far apart, and none is a copy.
  std::vector<double> values(rows * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    if (kind == "one-hot") values[row * columns + row] = 1;
    if (kind == "five points") values[row * columns] = static_cast<double>(random.below(5));
    if (kind == "half empty" && random.below(2) == 0)
      values[row * columns + random.below(columns)] = static_cast<double>(1 + random.below(3));
  }
  return std::make_shared<DenseMatrix>(columns, std::move(values));
}

void check_against_sorting(const std::shared_ptr<const Matrix>& points, Norm norm) {
  constexpr std::uint32_t first_id = 1000;
  for (const std::size_t count : {1, 7, 21}) {
    const NeighbourTable table([&] { return points; }, points, {count, norm, first_id, 0, true});
    for (const TieOrder ties : {TieOrder(), TieOrder(count)}) {
      const TrialNeighbours shared(table, ties);
      std::vector<std::vector<Neighbour>> direct(points->rows());
      nearest_neighbours(
          *points, *points, count,
          [&](std::size_t query, std::span<const Neighbour> nearest) {
            for (const auto [gap, row] : nearest) direct[query].push_back({gap, first_id + row});
          },
          norm, [&](std::uint32_t row) { return ties.rank(first_id + row); });
      for (std::uint32_t query = 0; query < points->rows(); query += 17) {
        std::vector<Neighbour> plain = plain_neighbours(*points, points->row(query), norm);
        for (Neighbour& each : plain) each.id += first_id;
        std::ranges::sort(plain, NearerFirst{ties});
        ASSERT_TRUE(std::ranges::equal(direct[query], std::span(plain).first(count), {},
                                       &Neighbour::id, &Neighbour::id));
        std::erase_if(plain, [&](const Neighbour& each) { return each.id == first_id + query; });
        for (std::size_t rank = 0; rank < count; ++rank) {
          ASSERT_EQ(shared.at(query, rank).id, plain[rank].id) << query << ' ' << rank;
          ASSERT_NEAR(shared.at(query, rank).distance, plain[rank].distance, 1e-12);
        }
      }
    }
  }
}

TEST(NeighbourTable, AgreesWithSortingByDistanceAndTheOrderOfTies) {
  Random random(5, 0, "tables");
  for (const char* kind :
       {"lattice", "duplicates", "identical", "five points", "half empty", "one-hot"}) {
    // These reach the tree, the sketch, the scan and the inverted index.
    SCOPED_TRACE(kind);
    check_against_sorting(tied_rows(kind, 200, 3, random), Norm::euclidean);
    const auto wide = tied_rows(kind, 200, 16, random);
    check_against_sorting(wide, Norm::euclidean);
    check_against_sorting(wide, Norm::manhattan);
    check_against_sorting(sparse_copy(*wide), Norm::euclidean);
  }
}

/// Counts how often its rows are read, which measures a search's work without a clock.
class CountedRows final : public Matrix {
 public:
  explicit CountedRows(std::shared_ptr<const Matrix> rows)
      : Matrix(rows->rows(), rows->columns()), rows_(std::move(rows)) {}

  void read(std::size_t row, std::span<double> values) const override {
    ++reads;
    rows_->read(row, values);
  }

  mutable std::atomic<std::size_t> reads = 0;

 private:
  std::shared_ptr<const Matrix> rows_;
};

TEST(NeighbourTable, ReadsCopiesAFewTimesAndNotAgainForEachTrial) {
  Random random(5, 0, "copies");
  for (const char* kind : {"identical", "five points", "half empty"}) {
    auto points = std::make_shared<CountedRows>(tied_rows(kind, 5000, 16, random));
    const NeighbourTable table([&] { return points; }, points, {.count = 7, .first_query = 0});
    EXPECT_LT(points->reads.exchange(0), 4 * 5000) << kind;
    const TrialNeighbours one(table, TieOrder(1));
    const TrialNeighbours another(table, TieOrder(2));
    EXPECT_FALSE(std::ranges::equal(one[0], another[0])) << kind;
    EXPECT_EQ(points->reads, 0) << kind;
  }
}

}  // namespace
}  // namespace askbench::test
