#include "sim/math/neighbours/neighbour_lists.hpp"
#include "sim/math/neighbours/reverse_neighbours.hpp"
#include "sim/math/neighbours/search_methods.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/plain.hpp"

namespace askbench::test {
namespace {

class EachMethod : public ::testing::TestWithParam<SearchMethod> {
 protected:
  static std::vector<std::vector<Neighbour>> find(const Matrix& points, const Matrix& queries,
                                                  std::size_t count, Norm norm = Norm::euclidean,
                                                  std::size_t spare = 0) {
    std::vector<std::vector<Neighbour>> found(queries.rows());
    GetParam()(*sparse_copy(points), *sparse_copy(queries),
               {std::min(count, points.rows()), spare, norm},
               [&](std::size_t query, std::span<const Neighbour> nearest) {
                 found[query].assign(nearest.begin(), nearest.end());
               });
    return found;
  }

  static std::vector<std::uint32_t> ids(std::span<const Neighbour> nearest) {
    std::vector<std::uint32_t> ids;
    std::ranges::transform(nearest, std::back_inserter(ids), &Neighbour::id);
    return ids;
  }
};

TEST_P(EachMethod, AgreesWithSortingEveryDistance) {
  Random random(8, 0, "neighbours");
  for (const std::string& kind : pool_kinds()) {
    for (const std::size_t columns : {1, 2, 5, 130}) {
      SCOPED_TRACE(kind + " " + std::to_string(columns));
      const auto points = make_pool(kind, 900, columns, random);
      const auto queries =
          stack(make_pool(kind, 35, columns, random), select_rows(points, {3, 200}));
      std::vector<std::vector<Neighbour>> plain(queries->rows());
      for (std::size_t query = 0; query < queries->rows(); ++query)
        plain[query] = plain_neighbours(*points, queries->row(query));
      for_each_vector_target([&] {
        const std::size_t count = columns == 5 ? 300 : 21;
        const auto found = find(*points, *queries, count);
        for (std::size_t query = 0; query < queries->rows(); ++query)
          ASSERT_EQ(ids(found[query]), ids(std::span(plain[query]).first(count)));
      });
    }
  }
}

TEST_P(EachMethod, AgreesAmongClustersOfVeryDifferentSizes) {
  Random random(8, 0, "clusters");
  for (const std::size_t columns : {3, 130}) {
    std::vector<double> values;
    for (int row = 0; row < 1200; ++row) {
      for (std::size_t j = 0; j < columns; ++j)
        values.push_back(std::pow(30, row % 5) * (j % 3 == 0 ? 20 : 0) +
                         std::pow(4, row % 5) * random.normal());
    }
    const auto points = std::make_shared<DenseMatrix>(columns, values);
    const auto found = find(*points, *row_range(points, 0, 150), 4);
    for (std::size_t query = 0; query < found.size(); ++query) {
      const auto plain = plain_neighbours(*points, points->row(query));
      ASSERT_EQ(ids(found[query]), ids(std::span(plain).first(4)));
    }
  }
}

TEST_P(EachMethod, AgreesUnderTheManhattanNorm) {
  if (GetParam() == neighbours_by_sketch) return;
  Random random(8, 0, "manhattan");
  for (const std::string& kind : pool_kinds()) {
    for (const std::size_t columns : {1, 5, 40}) {
      const auto points = make_pool(kind, 200, columns, random);
      const auto queries = make_pool(kind, 20, columns, random);
      const auto found = find(*points, *queries, 9, Norm::manhattan);
      for (std::size_t query = 0; query < queries->rows(); ++query) {
        const auto plain = plain_neighbours(*points, queries->row(query), Norm::manhattan);
        // Sums of many terms tie exactly, and then round apart in one order and not in another.
        for (std::size_t i = 0; i < 9; ++i)
          ASSERT_NEAR(found[query][i].distance, plain[i].distance, 1e-13 * plain[i].distance)
              << kind;
      }
    }
  }
}

TEST(ReverseNeighbours, AreTheRowsWithinTheirShrinkingReach) {
  Random random(3, 0, "reverse");
  for (const std::string& kind : pool_kinds()) {
    for (const std::size_t columns : {2, 5, 13, 128}) {  // The widest are enough for projections.
      const auto rows = make_pool(kind, columns < 128 ? 300 : 512, columns, random);
      const Norm norm = columns == 5 ? Norm::manhattan : Norm::euclidean;
      ReverseNeighbours index(*rows, norm);
      std::vector reaches(rows->rows(), HUGE_VAL);
      for (int round = 0; round < 40; ++round) {
        const std::vector<double> point = rows->row(random.below(rows->rows()));
        std::vector<Neighbour> plain;
        for (std::uint32_t row = 0; row < rows->rows(); ++row) {
          const double gap = distance(point, rows->row(row), norm);
          if (gap <= reaches[row]) plain.push_back({gap, row});
        }
        const auto listed = index.find(point);
        std::vector found(listed.begin(), listed.end());
        std::ranges::sort(found, {}, &Neighbour::id);
        ASSERT_EQ(found, plain) << kind;
        for (const auto [gap, row] : found) index.set_reach(row, reaches[row] = gap);
      }
    }
  }
}

TEST(EarlierRows, AreThoseOfAScanOfTheWindow) {
  Random random(3, 0, "earlier");
  const auto points = make_pool("lattice", 700, 3, random);
  for (const std::size_t window : {1, 70, 333, 10'000}) {
    const TieOrder ties(window);
    NeighbourLists lists(points->rows(), 5, ties);
    show_earlier_rows(
        points, [](std::uint32_t row) { return 10 + row; }, window, Norm::euclidean, lists);
    for (std::size_t row = 0; row < points->rows(); row += 3) {
      const std::size_t first = row - std::min(row, window);
      auto plain = plain_neighbours(*row_range(points, first, row), points->row(row));
      for (Neighbour& each : plain) each.id += static_cast<std::uint32_t>(first + 10);
      std::ranges::sort(plain, NearerFirst{ties});
      plain.resize(std::min<std::size_t>(plain.size(), 5));
      ASSERT_TRUE(std::ranges::equal(lists[row], plain)) << window << ' ' << row;
    }
  }
}

TEST_P(EachMethod, AHugeOffsetCancelsExactly) {
  const DenseMatrix points(1, {1e9, 1e9 + 3, 1e9 + 10});
  const std::vector<Neighbour> expected{{1, 1}, {4, 0}, {64, 2}};
  EXPECT_THAT(find(points, DenseMatrix(1, {1e9 + 2}), 5), Each(expected));
  EXPECT_THAT(find(points, DenseMatrix(1, std::vector(100, 1e9 + 2)), 3), Each(expected));
}

TEST_P(EachMethod, AgreesWhereDistancesLeaveTheRangeOfFloats) {
  Random random(8, 0, "range");
  std::vector<double> values(6000);
  const std::array scales{1e-200, 1e-70, 1e70};  // The first one's squares are all 0.
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = scales.at(i / 2 % 3) * random.normal();
  const auto points = std::make_shared<DenseMatrix>(2, values);
  for_each_vector_target([&] {
    const auto found = find(*points, *row_range(points, 1000, 1009), 2);
    for (std::size_t query = 0; query < found.size(); ++query) {
      const auto plain = plain_neighbours(*points, points->row(1000 + query));
      ASSERT_EQ(ids(found[query]), ids(std::span(plain).first(2)));
    }
  });
}

TEST_P(EachMethod, IdenticalPointsComeInOrderOfId) {
  const DenseMatrix points(2, std::vector(60, 0.1));
  EXPECT_THAT(ids(find(points, points, 7)[29]), ElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_EQ(find(points, points, 21)[29].back().id, 20);
}

TEST_P(EachMethod, AddsSparePointsThatTieWithTheLast) {
  Random random(8, 0, "spare");
  const auto points = make_pool("lattice", 400, 3, random);
  const auto queries = row_range(points, 0, 20);
  for (const auto& [count, spare] : {std::pair{9U, 3U}, {9U, 400U}, {300U, 400U}}) {
    const auto found = find(*points, *queries, count, Norm::euclidean, spare);
    for (std::size_t query = 0; query < found.size(); ++query) {
      const auto plain = plain_neighbours(*points, queries->row(query));
      const std::span rest = std::span(plain).subspan(count);
      const auto tied = std::ranges::count(rest, plain[count - 1].distance, &Neighbour::distance);
      ASSERT_EQ(found[query].size(), count + std::min<std::size_t>(spare, tied));
      ASSERT_EQ(found[query].back().distance, plain[count - 1].distance);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Neighbours, EachMethod,
                         ::testing::Values(neighbours_by_tree, neighbours_by_scan,
                                           neighbours_by_sketch, neighbours_by_index));

}  // namespace
}  // namespace askbench::test
