#include <fmt/core.h>

#include <cmath>
#include <set>

#include "analysis/tables/summary.hpp"
#include "sim/protocols/adaptation.hpp"
#include "tests/support/tables.hpp"
#include "tests/support/workbench.hpp"

namespace askbench::test {
namespace {

class DatasetShift : public Tables {
 protected:
  std::unique_ptr<Adaptation::Oracle> drawn(const std::string& keys, std::uint64_t trial = 0) {
    return bench_.oracle<Adaptation>("dataset-shift", keys, trial, path(""));
  }

  /// The keys for three files, each described by `keys` too.
  std::string three(const std::string& source, const std::string& target, const std::string& test,
                    const std::string& keys = ", label_column = 'y'") const {
    write("source", source);
    write("target", target);
    write("test", test);
    return fmt::format(
        "source = {{ path = '{1}source'{0} }}\ntarget = {{ path = '{1}target'{0} }}\ntest = {{ "
        "path = '{1}test'{0} }}\n",
        keys, path(""));
  }

 private:
  Workbench bench_;
};

TEST_F(DatasetShift, ASharedTransformKeepsTheShiftAndIgnoresTheTestRows) {
  const auto oracle = drawn(three("x,y\n0,a\n2,b\n", "x,y\n10,b\n12,c\n", "x,y\n1000,c\n") +
                            "transform = ['center']");
  EXPECT_EQ(rows_of(*oracle->setup().source.points), (Rows{{-6}, {-4}}));
  EXPECT_EQ(rows_of(*oracle->setup().target), (Rows{{4}, {6}}));
  EXPECT_EQ(rows_of(*oracle->truth().test.points), (Rows{{994}}));
  EXPECT_THAT(oracle->setup().classes, ElementsAre("a", "b", "c"));
  EXPECT_EQ(oracle->answer(0).label, 1);
  EXPECT_THAT(*oracle->truth().test.labels, ElementsAre(2));
}

TEST_F(DatasetShift, HeldOutRowsAreFreshAndNeverFitted) {
  write("t.csv", "x,domain,y\n0,s,a\n1,t,a\n2,t,a\n4,t,a\n8,t,a\n");
  std::set<double> held;
  for (std::uint64_t trial = 0; trial < 40; ++trial) {
    const auto oracle = drawn(R"(
      source = { path = "t.csv", label_column = "y", where = { domain = "s" } }
      target = { path = "t.csv", label_column = "y", where = { domain = "t" }, transform = ["center"] }
      test_share = 0.25)",
                              trial);
    const Rows target = rows_of(*oracle->setup().target);
    ASSERT_EQ(target.size(), 3);
    EXPECT_NEAR(target[0][0] + target[1][0] + target[2][0], 0, 1e-12);
    held.insert(std::round(3 * oracle->truth().test.points->row(0)[0]));
  }
  EXPECT_THAT(held,
              ElementsAre(4 * 1 - 15, 4 * 2 - 15, 4 * 4 - 15, 4 * 8 - 15));  // x - (15 - x) / 3
}

TEST_F(DatasetShift, AStreamNumbersSourceRowsAfterTheTargets) {
  // Each point's coordinate is the number that it should have.
  const std::string keys =
      three("x,y\n3,a\n4,b\n5,a\n6,b\n", "x,y\n0,a\n1,b\n2,a\n", "x,y\n9,a\n") +
      "stream = { after = 2, length = 5 }";
  for (std::uint64_t trial = 0; trial < 5; ++trial) {
    const auto oracle = drawn(keys, trial);
    for (Item item = 0; item < 5; ++item)
      EXPECT_EQ(oracle->origin(item), oracle->setup().target->row(item)[0]);
  }
}

TEST_F(DatasetShift, ColumnsAndCategoriesAreMatchedByName) {
  const auto oracle =
      drawn(three("a,b,hue,y\n1,2,red,0\n", "y,Hue,B,A\n0,blue,4,3\n", "a,b,hue,y\n5,6,red,0\n",
                  ", label_column = 'y', categorical = 'hue'"));
  EXPECT_EQ(rows_of(*oracle->setup().source.points), (Rows{{1, 2, 0, 1}}));
  EXPECT_EQ(rows_of(*oracle->setup().target), (Rows{{3, 4, 1, 0}}));
  EXPECT_THAT(refusal([&] { drawn(three("a,b,y\n1,2,0\n", "a,c,y\n1,2,0\n", "a,b,y\n1,2,0\n")); }),
              HasSubstr("source: b; columns are matched by name"));
  EXPECT_THAT(refusal([&] { drawn(three("a,b,y\n1,2,0\n", "a,y\n1,0\n", "a,b,y\n1,2,0\n")); }),
              HasSubstr("it has 1 feature columns"));
}

TEST_F(DatasetShift, LibsvmFilesShareAWidthAndAFirstIndex) {
  EXPECT_EQ(rows_of(*drawn(three("0 3:1", "0 1:5", "0 2:1", ""))->setup().target),
            (Rows{{5, 0, 0}}));
  EXPECT_THAT(refusal([&] { drawn(three("0 0:1", "0 1:5", "0 0:1", "")); }),
              HasSubstr("target.first_index: missing"));
  EXPECT_EQ(rows_of(*drawn(three("0 0:1", "0 1:5", "0 0:2", ", first_index = 0"))->setup().target),
            (Rows{{0, 5}}));
}

TEST_F(DatasetShift, ATestTableThatRepeatsTheTargetIsCalledTransductive) {
  const auto results = [&](const std::string& test) {
    return run("learner = [{ type = 'source-only' }]\n[oracle]\ntype = 'dataset-shift'\n" +
               three("x,y\n0,a\n", "x,y\n1,a\n2,b\n", test));
  };
  for (const auto format : {summary_table, summary_csv, summary_json}) {
    EXPECT_THAT(format(results("x,y\n2,b\n1,a\n"), {}, {}), HasSubstr("transductive"));
    EXPECT_THAT(format(results("x,y\n3,b\n4,a\n"), {}, {}), Not(HasSubstr("transductive")));
  }
}

TEST(OfficeCaltech, GivesThePublishedNearestNeighbourAccuracies) {
  SKIP_WITHOUT(outside_data("office_caltech10"));
  const auto table = [](const std::string& domain) {
    return fmt::format("{{ path = '{}', transform = ['row-sum', 'standardize'] }}",
                       outside_data("office_caltech10/" + domain + "_surf.npz"));
  };
  std::vector<double> accuracies;
  for (const std::string source : {"caltech", "amazon", "webcam", "dslr"}) {
    for (const std::string target : {"caltech", "amazon", "webcam", "dslr"}) {
      if (source == target) continue;
      const Results results = run(
          fmt::format("record = 1\nlearner = [{{ type = 'source-only', k = 1 }}]\n"
                      "oracle = {{ type = 'dataset-shift', source = {}, target = {}, test = {} }}",
                      table(source), table(target), table(target)));
      accuracies.push_back(100 * (1 - finals(results, "error")[0]));
    }
  }
  // As published, to one decimal.
  EXPECT_THAT(accuracies, Pointwise(DoubleNear(0.05), {23.7, 25.8, 25.5, 26.0, 29.8, 25.5, 19.9,
                                                       23.0, 59.2, 26.3, 28.5, 63.4}));
}

}  // namespace
}  // namespace askbench::test
