#include <fmt/core.h>

#include <numeric>

#include "tests/support/plain.hpp"
#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

class Libsvm : public Tables {
 protected:
  Table read(const std::string& text, const std::string& keys = "") const {
    write("t", text);
    return load("path = 't'\n" + keys);
  }
  std::string fault(const std::string& text, const std::string& keys = "") const {
    return refusal([&] { read(text, keys); });
  }
};

TEST_F(Libsvm, OrdinaryFilesGiveTheCleanFilesResult) {
  for (const char* text :
       {"1 1:0.5 3:2\n-1\n1 2:7\n", "1 0:0.5 2:2\n-1\n1 1:7",
        "\xef\xbb\xbf# by hand\r\n+1\t3:2  1:.5 # first\r\n\r\n-1.0 \r\n1.0 qid:4 2:7#c\r\n"}) {
    const Table table = read(text);
    EXPECT_NE(table.features->sparse(), nullptr);
    EXPECT_EQ(rows_of(*table.features), (Rows{{0.5, 0, 2}, {0, 0, 0}, {0, 7, 0}})) << text;
    EXPECT_THAT(names_of(table), ElementsAre("1", "-1", "1"));
  }
}

TEST_F(Libsvm, BrokenFilesNameTheLineAndColumn) {
  for (const char* word : {"2:", "2", "2:x", "2:nan", "-2:1", "99999999999:1", "2:1:1"}) {
    EXPECT_THAT(fault(fmt::format("1 1:1\n0 1:1 {}", word)),
                HasSubstr(fmt::format("line 2, column 3: found \"{}\"", word)));
  }
  EXPECT_THAT(fault("1 1:1 1:2\n"), HasSubstr("line 1: index 1 is given twice"));
  EXPECT_THAT(fault("1:1 2:2\n"), HasSubstr("a label before"));
  EXPECT_THAT(fault("Title\n1 1:1\n"), HasSubstr("`skip = 1`"));
  EXPECT_THAT(fault("1 0:1\n", "first_index = 1"), HasSubstr("an index from 1"));
  EXPECT_THAT(fault("1 1:1\n", "header = true"),
              HasSubstr("it is LIBSVM, which takes no `header`"));
}

TEST_F(Libsvm, SeveralLabelsToARowAreRefused) {
  EXPECT_THAT(fault("2 2:1\n1,2 1:0.5\n"),
              HasSubstr("line 2, column 1: found \"1,2\", expected one label"));
}

TEST_F(Libsvm, ALineOfCountsIsNoRow) {
  for (const std::string counts : {"3 2\n", "3\n"}) {
    const std::string text = counts + "1 1:0.5 2:0.1\n2 1:0.1 2:0.3\n1 1:1\n";
    EXPECT_THAT(fault(text), HasSubstr("`skip = 1`"));
    EXPECT_EQ(rows_of(*read(text, "skip = 1").features), (Rows{{0.5, 0.1}, {0.1, 0.3}, {1, 0}}));
  }
}

TEST_F(Libsvm, AnIndexThatNumbersTheRowsCanBeIgnored) {
  std::string text;
  for (int row = 0; row < 30; ++row) text += fmt::format("{} 1:{} 2:0.5\n", row / 15, row);
  EXPECT_THAT(fault(text), HasSubstr("ignore = [0]"));
  EXPECT_EQ(rows_of(*read(text, "ignore = [0]").features), Rows(30, {0.5}));
}

TEST_F(Libsvm, AVocabularyGivesNamesAndWidthOnceTheFirstIndexIsCertain) {
  write("words", "a\r\nb\r\nc\r\n");
  const std::string keys = "feature_names = 'words'\n";
  EXPECT_EQ(rows_of(*read("1 3:5\n", keys).features), (Rows{{0, 0, 5}}));
  EXPECT_EQ(rows_of(*read("1 0:5\n", keys).features), (Rows{{5, 0, 0}}));
  EXPECT_THAT(fault("1 2:5\n", keys), HasSubstr("`first_index`"));
  EXPECT_EQ(rows_of(*read("1 2:5\n", keys + "first_index = 0").features), (Rows{{0, 0, 5}}));
  EXPECT_THAT(*read("1 3:5\n", keys).feature_names, ElementsAre("a", "b", "c"));
  EXPECT_THAT(fault("1 4:5\n", keys), HasSubstr("3 names"));
}

TEST_F(Libsvm, RandomMatricesComeBackExactly) {
  Random random(17, 0, "libsvm");
  for (int i = 0; i < 200; ++i) {
    Rows rows = rows_of(*make_pool("sparse", 1 + random.below(9), 1 + random.below(30), random));
    rows.back().front() = rows.back().back() = 1;  // Fixes the first index and the width.
    const std::size_t first = random.below(2);
    std::string text;
    for (const auto& row : rows) {
      std::vector<std::string> words;
      for (std::size_t j = 0; j < row.size(); ++j) {
        if (row[j] != 0) words.push_back(fmt::format(" {}:{}", j + first, row[j]));
      }
      random.shuffle(std::span(words));
      text += std::accumulate(words.begin(), words.end(), std::string("1")) + "\n";
    }
    ASSERT_EQ(rows_of(*read(text).features), rows) << text;
  }
}

}  // namespace
}  // namespace askbench::test
