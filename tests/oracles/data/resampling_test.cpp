#include "oracles/data/resampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

/// 100 rows whose one feature is their number. One in five is "rare"; a patient has four rows.
class Resampling : public Tables {
 protected:
  Resampling() {
    std::string text = "x,kind,site,patient\n";
    for (int row = 0; row < 100; ++row) {
      text += fmt::format("{},{},{},p{}\n", row, row < 20 ? "rare" : "usual", row % 3, row / 4);
    }
    write("t.csv", text);
  }

  Table table(const std::string& keys, const Streams& streams = {}) const {
    return load(
        "path = 't.csv'\nlabel_column = 'kind'\nignore = ['site', 'patient']\nas_features = 'x'\n" +
            keys,
        streams);
  }

  /// The rows that a table holds, after checking that each still has its own label.
  static std::vector<int> ids(const Table& table) {
    std::vector<int> ids;
    for (const std::string& name : names_of(table)) {
      ids.push_back(static_cast<int>(table.features->row(ids.size())[0]));
      EXPECT_EQ(name, ids.back() < 20 ? "rare" : "usual");
    }
    return ids;
  }
};

TEST_F(Resampling, RowsAreChosenByPlaceAndThenByValue) {
  EXPECT_THAT(ids(table("rows = [15, 27]\nwhere = { site = 0 }")), ElementsAre(15, 18, 21, 24));
  EXPECT_THAT(ids(table("rows = [15, 27]\nwhere = { Site = [1, 2.0], kind = 'rare' }")),
              ElementsAre(16, 17, 19));
  EXPECT_THAT(ids(table("where = { 3 = 'p1' }")), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(refusal([&] { table("where = { site = 7 }"); }),
              HasSubstr("3 classes: 0 (34), 1 (33), 2 (33)"));
}

TEST_F(Resampling, ThinningAndSamplingKeepTheOrder) {
  const auto thinned = ids(table("thin = { rare = 3 }"));
  EXPECT_EQ(thinned.size(), 83);
  EXPECT_EQ(thinned[3], 20);
  const auto sampled = ids(table("sample = 30"));
  EXPECT_EQ(std::set(sampled.begin(), sampled.end()).size(), 30);
  EXPECT_TRUE(std::ranges::is_sorted(sampled));
  EXPECT_GT(sampled.back(), 60);
  EXPECT_THAT(refusal([&] { table("thin = { rare = 21 }"); }), HasSubstr("at most 20"));
}

TEST_F(Resampling, DrawsFollowTheTablesSeedAndOnlyIfAskedTheTrial) {
  const auto once = ids(table("shuffle = true", {1, 0}));
  EXPECT_FALSE(std::ranges::is_sorted(once));
  EXPECT_TRUE(std::ranges::is_permutation(once, ids(table(""))));
  EXPECT_EQ(ids(table("shuffle = true", {2, 1})), once);
  EXPECT_NE(ids(table("shuffle = true\nseed = 1", {1, 0})), once);
  const std::string afresh = "shuffle = true\nper_trial = true";
  EXPECT_EQ(ids(table(afresh, {1, 0})), ids(table(afresh, {1, 0})));
  EXPECT_NE(ids(table(afresh, {1, 0})), ids(table(afresh, {1, 1})));
}

TEST_F(Resampling, SplitsAreStratifiedOrKeepGroupsTogether) {
  const auto rare = [](int id) { return id < 20; };
  for (std::uint64_t trial = 0; trial < 20; ++trial) {
    const auto [rest, taken] = split(table(""), 0.3, true, {1, trial, "split"});
    EXPECT_EQ(taken.rows(), 30);
    EXPECT_EQ(std::ranges::count_if(ids(taken), rare), 6);
    EXPECT_EQ(std::ranges::count_if(ids(rest), rare), 14);

    const auto [kept, held] =
        split(table("group_column = 'patient'"), 0.2, true, {1, trial, "split"});
    std::set<int> patients;
    for (const int id : ids(held)) patients.insert(id / 4);
    EXPECT_EQ(patients.size(), 5);
    EXPECT_EQ(std::ranges::count_if(ids(held), rare), 4);
    EXPECT_TRUE(std::ranges::none_of(ids(kept), [&](int id) { return patients.contains(id / 4); }));
  }
}

TEST_F(Resampling, NeitherSideOfASplitIsEmpty) {
  for (const double share : {0.01, 0.99}) {
    EXPECT_EQ(split(table("rows = [0, 2]"), share, false, {}).first.rows(), 1);
  }
}

}  // namespace
}  // namespace askbench::test
