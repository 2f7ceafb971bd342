#include <map>
#include <set>

#include "learners/cover/shuffle.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

TEST(Random, StartsWithPhiloxsPublishedAnswerForAZeroKeyAndCounter) {
  Random random;
  EXPECT_THAT(
      (std::vector{random(), random(), random(), random()}),
      ElementsAre(0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b));
}

TEST(Random, EachPartOfTheKeyGivesAnotherStream) {
  std::set<std::uint64_t> seen;
  for (Random random :
       {Random(1, 0, "a"), Random(0, 1, "a"), Random(1, 1, "a"), Random(1, 0, "b")}) {
    for (int i = 0; i < 100; ++i) seen.insert(random());
  }
  EXPECT_EQ(seen.size(), 400);
  EXPECT_TRUE(seen.contains(Streams{1, 0}("b")()));
}

TEST(Random, SamplesEveryOrderedPairEquallyOften) {
  Random random(1, 0, "sample");
  std::map<std::pair<int, int>, int> counts;
  for (int i = 0; i < 12'000; ++i) {
    std::vector items{0, 1, 2, 3};
    random.sample_to_front(std::span(items), 2);
    ++counts[{items[0], items[1]}];
  }
  EXPECT_EQ(counts.size(), 12);
  for (const auto& [pair, count] : counts) EXPECT_NEAR(count, 1000, 4 * 30.3);  // Four deviations.
}

TEST(Random, AQuickShuffleMakesEveryOrderEquallyLikely) {
  Random random(1, 0, "shuffle");
  std::map<std::vector<Item>, double> counts;
  for (int draw = 0; draw < 72'000; ++draw) {
    std::vector<Item> items = first_items(6);
    shuffle_quickly(items, random);
    ++counts[items];
  }
  ASSERT_EQ(counts.size(), 720);
  double chi_square = 0;
  for (const auto& [order, count] : counts) chi_square += (count - 100) * (count - 100) / 100;
  EXPECT_NEAR(chi_square, 719, 4 * std::sqrt(2 * 719));

  std::vector<Item> many = first_items(40'000);
  shuffle_quickly(many, random);
  EXPECT_LT(std::ranges::count_if(many, [&](const Item& item) { return &item == &many[item]; }),
            10);
  std::ranges::sort(many);
  EXPECT_EQ(many, first_items(40'000));
}

TEST(Random, AForkOfAForkDependsOnBothBranches) {
  const Random root(1, 2, "role");
  const std::set draws{root.fork(1, 1)(), root.fork(0, 0).fork(1, 1)(),
                       root.fork(0, 1).fork(1, 1)(), root.fork(0, 0).fork(0, 1).fork(1, 1)(),
                       root.fork(2, 0).fork(0, 1).fork(1, 1)()};
  EXPECT_EQ(draws.size(), 5);
}

TEST(TieOrder, GivesEachOfSomeRowsAnEqualChanceToWin) {
  const std::vector<std::uint32_t> rows{0, 1, 2, 3, 1024, 4'000'000'000};
  std::vector<std::vector<double>> wins(rows.size());
  for (std::uint64_t trial = 0; trial < 6000; ++trial) {
    const TieOrder ties = Streams{0, trial}.ties();
    const auto first =
        std::ranges::min(rows, {}, [&](std::uint32_t row) { return ties.rank(row); });
    for (std::size_t i = 0; i < rows.size(); ++i) wins[i].push_back(rows[i] == first ? 1 : 0);
  }
  for (const std::vector<double>& each : wins) EXPECT_TRUE(averages(each, 1.0 / 6));
}

}  // namespace
}  // namespace askbench::test
