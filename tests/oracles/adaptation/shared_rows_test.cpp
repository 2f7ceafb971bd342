// No learner gets a row that it is scored on, by whatever route.

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "sim/protocols/adaptation.hpp"
#include "tests/support/tables.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

/// Row r has x = r + 0.1, belongs to patient r / 4, and was taken at site r % 2.
class SharedRows : public Tables {
 protected:
  SharedRows() { write_rows("all.csv", 0, 120); }

  void write_rows(const std::string& name, int first, int end, int step = 1) const {
    std::string text = "x,patient,site,y\n";
    for (int row = first; row != end; row += step)
      text += fmt::format("{}.1,p{},{},{}\n", row, row / 4, row % 2, row % 3);
    write(name, text);
  }

  static std::string table(const char* role, const char* file, const std::string& keys = "") {
    return fmt::format(
        "{} = {{ path = '{}', label_column = 'y', ignore = ['patient', 'site']{} }}\n", role, file,
        keys);
  }

  std::unique_ptr<Adaptation::Oracle> drawn(const std::string& keys, std::uint64_t trial = 0,
                                            const char* type = "dataset-shift") {
    return bench_.oracle<Adaptation>(type, keys, trial, path(""));
  }

  /// The rows of a sample or, with a `group` of 4, their patients.
  static std::set<int> members(const Matrix& points, int group = 1) {
    std::set<int> found;
    for (const auto& row : rows_of(points)) found.insert(static_cast<int>(row[0]) / group);
    return found;
  }

  static std::size_t in_common(const Matrix& first, const Matrix& second, int group = 1) {
    const std::set<int> others = members(second, group);
    return std::ranges::count_if(members(first, group),
                                 [&](int id) { return others.contains(id); });
  }

  void expect_unseen(const std::string& keys, int group = 1) {
    for (std::uint64_t trial = 0; trial < 4; ++trial) {
      const auto oracle = drawn(keys, trial);
      const Matrix& test = *oracle->truth().test.points;
      EXPECT_EQ(in_common(test, *oracle->setup().source.points, group), 0) << keys;
      EXPECT_EQ(in_common(test, *oracle->setup().target, group), 0) << keys;
    }
  }

 private:
  Workbench bench_;
};

TEST_F(SharedRows, OneFileOrSamplesOfItLoseOnlyTheTestRows) {
  const std::string both = table("source", "all.csv") + table("target", "all.csv");
  expect_unseen(both);
  EXPECT_EQ(drawn(both)->setup().source.points->rows(), 120 - 36);
  EXPECT_THAT(drawn(both)->outline().caveat, HasSubstr("shares 120 of its 120 rows"));
  const std::string sample = ", sample = 60, per_trial = true";
  expect_unseen(table("source", "all.csv", sample) + table("target", "all.csv", sample));
  expect_unseen(table("source", "all.csv") + table("target", "all.csv", ", rows = [0, 90]") +
                table("test", "all.csv", ", rows = [80, 120]"));
}

TEST_F(SharedRows, CopiesAreFoundInAnyOrderFormatAndPrecision) {
  write_rows("reversed.csv", 119, -1, -1);
  write_rows("other.csv", 200, 260);
  write_rows("one-shared.csv", 119, 160);
  std::string sparse;
  for (int row = 0; row < 120; row += 2)
    sparse += fmt::format("{} 1:{}\n", row % 3, double{static_cast<float>(row + 0.1)});
  write("single.svm", sparse);
  expect_unseen(table("source", "reversed.csv") + table("target", "all.csv"));
  expect_unseen("source = { path = 'single.svm', by_position = true }\n" +
                table("target", "all.csv"));
  const std::string one =
      table("source", "all.csv") + table("target", "other.csv") + table("test", "one-shared.csv");
  expect_unseen(one);
  EXPECT_EQ(drawn(one)->setup().source.points->rows(), 119);
  EXPECT_EQ(drawn(one + "equal_rows = 'coincidences'")->setup().source.points->rows(), 120);
}

TEST_F(SharedRows, ASourceThatIsAllScoredIsRefused) {
  write_rows("reversed.csv", 119, -1, -1);
  write_rows("other.csv", 200, 260);
  for (const std::string& rest : {table("target", "other.csv") + table("test", "all.csv"),
                                  table("target", "other.csv") + table("test", "reversed.csv"),
                                  table("target", "all.csv") + "stream = true"}) {
    EXPECT_THAT(refusal([&] { drawn(table("source", "all.csv") + rest); }),
                AllOf(HasSubstr("source: each of its rows is one of the"), HasSubstr("`where`")));
  }
}

TEST_F(SharedRows, AGroupIsKeptOutOfTheSourceIfEitherTableNamesIt) {
  const std::string grouped = ", group_column = 'patient'";
  write_rows("even.csv", 0, 120, 2);
  write_rows("odd.csv", 1, 121, 2);
  write_rows("late.csv", 81, 121, 2);
  for (const std::string& source : {grouped, std::string()}) {
    expect_unseen(table("source", "all.csv", ", where.site = 0" + source) +
                      table("target", "all.csv", ", where.site = 1" + grouped),
                  4);
    expect_unseen(table("source", "even.csv", source) + table("target", "odd.csv", grouped), 4);
  }
  expect_unseen(table("source", "odd.csv", ", rows = [0, 30]") + table("target", "even.csv") +
                    table("test", "late.csv", grouped),
                4);
  const auto unrelated = drawn(table("source", "even.csv", grouped) +
                               table("target", "odd.csv", grouped) + "shared_groups = false");
  EXPECT_EQ(unrelated->setup().source.points->rows(), 60);
}

TEST_F(SharedRows, AStreamOfGroupsAlwaysHasItsLengthAndIsNotInTheSource) {
  write_rows("other.csv", 202, 261);
  const std::string keys = table("source", "all.csv", ", group_column = 'patient'") +
                           table("target", "other.csv") + "stream = ";
  for (std::uint64_t trial = 0; trial < 20; ++trial) {
    EXPECT_NO_THROW(drawn(keys + "true", trial));
    const auto oracle = drawn(keys + "{ after = 10 }", trial);
    EXPECT_EQ(in_common(*oracle->setup().target, *oracle->setup().source.points, 4), 0);
  }
}

TEST_F(SharedRows, RowsThatRepeatByChanceStayButACopyOfThemDoesNot) {
  const auto outcomes = [](int rows, int kinds, Random random) {
    std::string text;
    for (int row = 0; row < rows; ++row)
      text += fmt::format("{},{}\n", random.below(kinds), random.below(2));
    return text;
  };
  const std::string keys =
      "source = { path = 's.csv', label_column = 'y' }\ntarget = { path = 't.csv', label_column = "
      "'y' }";
  for (const int kinds : {3, 30, 300, 3000}) {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      const std::string source = outcomes(400, kinds, {seed, 0, "source"});
      write("s.csv", "x,y\n" + source);
      write("t.csv", "x,y\n" + outcomes(100, kinds, {seed, 0, "target"}));
      EXPECT_EQ(drawn(keys)->setup().source.points->rows(), 400) << kinds;
      write("t.csv", "X,y\n" + source);
      EXPECT_EQ(drawn(keys)->setup().source.points->rows(), 400 - 120) << kinds;
    }
  }
  write("t.csv", "x,y\n" + outcomes(100, 3000, {4, 0, "source"}));  // The source's first rows.
  EXPECT_LE(drawn(keys)->setup().source.points->rows(), 400 - 30);
}

TEST_F(SharedRows, NoTransformIsFittedToTestRowsOrGivesATableItsOwnAxes) {
  write_rows("low.csv", 200, 203);
  write_rows("high.csv", 300, 302);
  const std::string centred = ", transform = ['center']";
  const std::string domains = table("source", "all.csv") + table("target", "low.csv", centred);
  for (const std::string& own : {centred, std::string()}) {
    const Rows test =
        rows_of(*drawn(domains + table("test", "high.csv", own))->truth().test.points);
    EXPECT_THAT(test,
                ElementsAre(ElementsAre(DoubleNear(99, 1e-9)), ElementsAre(DoubleNear(100, 1e-9))));
  }
  EXPECT_THAT(
      refusal([&] { drawn(domains + table("test", "high.csv", ", transform = ['unit-rows']")); }),
      HasSubstr("nothing is fitted to test rows"));
  const std::string axes = ", transform = [{ pca = 1 }]";
  EXPECT_THAT(
      refusal([&] { drawn(table("source", "all.csv", axes) + table("target", "low.csv", axes)); }),
      HasSubstr("move { pca = 1 } to the oracle's `transform`"));

  const auto biased = drawn(table("data", "all.csv", centred), 0, "biased-shift");
  double sum = 0;
  for (const auto& points : {biased->setup().source.points, biased->setup().target}) {
    for (const auto& row : rows_of(*points)) sum += row[0];
  }
  EXPECT_NEAR(sum, 0, 1e-9);
}

TEST_F(SharedRows, FillValuesComeFromNoTestRow) {
  write("s.csv", "x,y\n1,a\n,b\n");
  write("t.csv", "x,y\n3,a\n8,b\n");
  write("e.csv", "x,y\n1000,a\n,a\n");
  const auto filled = [&](const char* test) {
    return drawn(
        fmt::format("source = {{ path = 's.csv'{0} }}\ntarget = {{ path = 't.csv'{0} }}\n"
                    "test = {{ path = '{1}'{0} }}",
                    ", label_column = 'y', missing = 'mean'", test));
  };
  EXPECT_EQ(rows_of(*filled("e.csv")->setup().source.points), (Rows{{1}, {4}}));
  EXPECT_EQ(rows_of(*filled("e.csv")->truth().test.points), (Rows{{1000}, {4}}));
  EXPECT_EQ(rows_of(*filled("t.csv")->setup().source.points), (Rows{{1}, {1}}));

  // With a category, the rows are held sparsely.
  write("mixed.csv", "x,hue\n0,red\n,red\n6,blue\n");
  EXPECT_EQ(rows("path = 'mixed.csv'\nmissing = 'mean'\ncategorical = 'hue'"),
            (Rows{{0, 0, 1}, {3, 0, 1}, {6, 1, 0}}));
}

TEST_F(SharedRows, AStreamIsShuffledUnlessItKeepsItsOrder) {
  write_rows("other.csv", 200, 210);
  write_rows("high.csv", 300, 302);
  const std::string keys =
      table("source", "other.csv") + table("target", "all.csv") + "stream = true\n";
  for (const std::string& test : {table("test", "high.csv"), std::string()}) {
    const Rows stream = rows_of(*drawn(keys + test)->setup().target);
    EXPECT_FALSE(std::ranges::is_sorted(stream));
    EXPECT_NE(rows_of(*drawn(keys + test, 1)->setup().target), stream);
    EXPECT_TRUE(
        std::ranges::is_sorted(rows_of(*drawn(keys + test + "keep_order = true")->setup().target)));
  }
}

TEST_F(SharedRows, TwoCodingsOfTheClassesAreRefused) {
  const auto outcome = [&](const char* first, const char* second, const char* keys = "") {
    write("t.csv", fmt::format("x,y\n0.5,{}\n9.5,{}\n", first, second));
    return refusal([&] {
      drawn(fmt::format("source = {{ path = 's.csv'{0} }}\ntarget = {{ path = 't.csv'{0} }}\n{1}",
                        ", label_column = 'y'", keys));
    });
  };
  write("s.csv", "x,y\n0,1\n9,0\n");
  EXPECT_THAT(outcome("yes", "no"), HasSubstr("has no, yes where the source has 0, 1"));
  EXPECT_THAT(outcome("1", "-1"), HasSubstr("`different_classes = true`"));
  EXPECT_EQ(outcome("1", "-1", "different_classes = true"), "accepted");
  EXPECT_EQ(outcome("1", "1"), "accepted");
}

}  // namespace
}  // namespace askbench::test
