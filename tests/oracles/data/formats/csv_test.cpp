#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

class Csv : public Tables {
 protected:
  Table read(const std::string& text, const std::string& keys = "label_column = -1") const {
    write("t.csv", text);
    return load("path = 't.csv'\n" + keys);
  }
  std::string fault(const std::string& text, const std::string& keys = "label_column = -1") const {
    return refusal([&] { read(text, keys); });
  }
};

TEST_F(Csv, OrdinaryFilesGiveTheCleanFilesResult) {
  const Texts files{
      "x,z,kind\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n",
      "1.5,2,cat\n-3,0.25,dog\n4,5,cat",
      "x;z;kind\n1,5;2;cat\n-3;0,25;dog\n4;5;cat\n",
      "1,5;2;cat\n-3;0,25;dog\n4;5;cat\n",
      "x\tz\tkind\n1.5\t2\tcat\n-3\t0.25\tdog\n4\t5\tcat\n",
      "x|z|kind\n1.5|2|cat\n-3|0.25|dog\n4|5|cat\n",
      "  x    z kind\n1.5    2  cat\n -3 0.25  dog\n  4    5  cat \n",
      "\"x\",\"z\",\"kind\"\n\"1,5\",\"2\",\"cat\"\n\"-3\",\"0,25\",\"dog\"\n\"4\",\"5\",\"cat\"\n",
      "x, z, kind\n+1.5, 2e0, \"cat\"\n-3, .25, dog \n4., 5, cat\n",
      "\xef\xbb\xbfx,z,kind\r\n1.5,2,cat\r\n\r\n-3,0.25,dog\r\n,,\r\n4,5,cat\r\n\r\n",
      "x,z,kind\r1.5,2,cat\r-3,0.25,dog\r4,5,cat\r",
      "Pets, by weight\nExported 2024\n\nx,z,kind\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n",
      "Pets,,\nYear,2024,\n,,\nx,z,kind\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n",
      "sep=;\nx;z;kind\n1,5;2;cat\n-3;0,25;dog\n4;5;cat\n",
      "# made by \"me\n# a, b, c\nx,z,kind\n1.5,2,cat\n# note\n-3,0.25,dog\n4,5,cat\n",
      "# x,z,kind\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n",
      ",x,z,kind\n0,1.5,2,cat\n1,-3,0.25,dog\n2,4,5,cat\n",
      "Unnamed: 0,x,z,kind\n7,1.5,2,cat\n1,-3,0.25,dog\n2,4,5,cat\n",
      "\"\",\"x\",\"z\",\"kind\"\n\"1\",1.5,2,\"cat\"\n\"2\",-3,0.25,\"dog\"\n\"3\",4,5,\"cat\"\n",
      "\"x\" \"z\" \"kind\"\n\"1\" 1.5 2 \"cat\"\n\"2\" -3 0.25 \"dog\"\n\"3\" 4 5 \"cat\"\n",
      ",0,1,label\n0,1.5,2,cat\n1,-3,0.25,dog\n2,4,5,cat\n",
      "0,1,label\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n",
      "x,z,kind,\n1.5,2,cat,\n-3,0.25,dog,\n4,5,cat,\n",
      "x,z,kind\n1.5,2,cat,\n-3,0.25,dog,\n4,5,cat,\n",
      ",x,z,kind\n,1.5,2,cat\n,-3,0.25,dog\n,4,5,cat\n",
      "\"größe\n(cm)\",重量,вид\n1.5,2,cat\n-3,0.25,dog\n4,5,cat\n"};
  for (const std::string& text : files) {
    SCOPED_TRACE(text);
    for (const std::string& bytes : {text, gzipped(text)}) {
      ASSERT_EQ(fault(bytes), "accepted");
      EXPECT_EQ(rows_of(*read(bytes).features), (Rows{{1.5, 2}, {-3, 0.25}, {4, 5}}));
      EXPECT_THAT(names_of(read(bytes)), ElementsAre("cat", "dog", "cat"));
    }
  }
}

TEST_F(Csv, BrokenFilesNameTheLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x,z,y\n1,2,a\n3,b\n5,6,a\n", "t.csv: line 3, column 3: found 2 cells, expected 3"},
      {"x,z,y\n1,2,a\n3,4,b,9\n5,6,a\n", "line 3, column 4: found 4 cells"},
      {"x,z,y\n1,2,a\n3,four,b\n5,6,a\n", R"("z" holds text, such as "four" on line 3)"},
      {"x,z,y\n1,2,a\n\nNaN,4,b\n", "\"x\" is missing in 1 of 2 rows, first on line 4"},
      {"x,z,y\n1,2,a\n3,,b\n", "\"z\" is missing in 1 of 2 rows, first on line 3"},
      {"x,z,y\n1,2,a\n3,1e999,b\n", "line 3, column 2 (z): found \"1e999\""},
      {"x,z,y\n1,2,a\n3,4,\n", "the label is missing in 1 of 2 rows, first on line 3"},
      {"x,z,y\n1,2,1\n3,4,NA\n", "the label is missing in 1 of 2 rows, first on line 3"},
      {"x,z,y\n1,2,a\n3,4,\"b", "line 3, column 3: a quote is never closed"},
      {"x,z,y\n1,2,a\nx,z,y\n3,4,b\n5,6,a", "line 3: this repeats the header"},
      {"x,z,y\ncm,kg,-\n1,2,a\n3,4,b\n", "line 2: it has only words above columns of numbers"},
      {"x,z,y\n", "no rows"},
      {"", "no rows"},
      // A broken first row must not pass for a title or a header.
      {"1,2\n3,4,0\n5,6,1\n", "line 1, column 3"},
      {"1\n3,4,0\n5,6,1\n", "line 1"},
      {"1,,0\n3,4,0\n5,6,1\n", "first on line 1"},
      {",2,0\n3,4,0\n5,6,1\n", "first on line 1"},
      {"#DIV/0!,2,0\n3,4,0\n5,6,1\n", "first on line 1"},
      {"#1,2,0\n3,4,0\n5,6,1\n", "line 1: this could be a comment or a row"},
      {"1,2,\n3,4,0\n5,6,1\n", "first on line 1"},
      {"NA,NA,0\n3,4,0\n5,6,1\n", "first on line 1"},
      {"1,two,0\n3,4,0\n5,6,1\n", "line 1: this could be a header or a row of data"},
      {"x,z,y\n1,2\n3,4,0\n5,6,1\n", "line 2, column 3"},
      {"x,z,y\n1,2,a\n3,4,caf\xe9\n", "line 3: byte 0xe9 is not UTF-8"},
      {"\xff\xfex\0,\0y\0"s, "save the file as UTF-8"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(fault(text), HasSubstr(message)) << text;
  EXPECT_THAT(fault("a,1\nb,2,3\na,4,5\n", "label_column = 0"), HasSubstr("line 1"));
}

TEST_F(Csv, AmbiguousFilesNameTheOptionThatSettlesThem) {
  struct Case {
    std::string text;
    std::string option;
    Rows settled;
  };
  const std::vector<Case> cases{
      {"x;z\n1,234;2\n5,678;3\n", "decimal = \",\"", {{1.234, 2}, {5.678, 3}}},
      {"x;z\n1.234;2\n5.678;3\n", "decimal = \".\"", {{1.234, 2}, {5.678, 3}}},
      {"x,2020\n1,2\n3,4\n", "header = true", {{1, 2}, {3, 4}}},
      {"0,1\n0.5,0.25\n", "header = false", {{0, 1}, {0.5, 0.25}}},
      {"0,1,2,3,4\n9,9,9,9,9\n", "header = true", {{9, 9, 9, 9, 9}}},
      {"x\n1,5\n2,5\n", "delimiter = \";\"", {{1.5}, {2.5}}},
      {"x\n1,5\n2,5\n", "skip = 1", {{1, 5}, {2, 5}}},
      {"Pets\n1,2,3\n4,5,6\n", "skip = 1", {{1, 2, 3}, {4, 5, 6}}},
      {"3 2\n1 2 3\n4 5 6\n7 8 9\n", "skip = 1", {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}},
      {"a,b\n1,2\n3,4\nTotal:,6\n\n", "skip_last = 1", {{1, 2}, {3, 4}}},
      {"a,b\n1,2\n#3,4\n", "comments = true", {{1, 2}}},
      {"Run,7\n1,2,3\n4,5,6\n", "skip = 1", {{1, 2, 3}, {4, 5, 6}}}};
  for (const auto& [text, option, settled] : cases) {
    EXPECT_THAT(fault(text, ""), HasSubstr("`" + option + "`"));
    EXPECT_EQ(rows_of(*read(text, option).features), settled) << text;
  }
  EXPECT_THAT(fault("x;z\n1,5;2.5\n", ""), HasSubstr("line 2, column 2: \"2.5\" has a point"));
  EXPECT_THAT(fault("x,z\n\"1,234\",2.5\n", ""), HasSubstr("thousands"));
  EXPECT_THAT(fault("y,x\na,1\n#b,2\n", "label_column = 0"),
              HasSubstr("line 3: this could be a comment or a row"));
}

TEST_F(Csv, SpellingsOfANumberOrOfAnAccentAreOneClass) {
  const Table table = read("x;y\n0;+1\n0;1\n0;1,0\n0;-1\n0;10\n0;2\n");
  EXPECT_THAT(labels_of(table, {}).classes, ElementsAre("-1", "1", "2", "10"));
  EXPECT_THAT(labels_of(table, {}).ids, ElementsAre(1, 1, 1, 0, 3, 2));
  EXPECT_THAT(labels_of(read("x,y\n0,caf\u00e9\n0,cafe\u0301\n"), {}).classes, ElementsAre("café"));
  EXPECT_EQ(labels_of(read("0,9007199254740993\n0,9007199254740992\n"), {}).classes.size(), 2);
}

TEST_F(Csv, ClassesThatNearlyMatchAreSettledByTheUser) {
  const std::string text = "x,y\n1,cat\n2,CAT\n3,cat.\n4,dog\n";
  EXPECT_THAT(fault(text), HasSubstr(R"("CAT" and "cat" could be one class or two)"));
  const Labels merged = labels_of(read(text, "label_column = 1\nsimilar_classes = 'merge'"), {});
  EXPECT_THAT(merged.ids, ElementsAre(0, 0, 0, 1));
  EXPECT_EQ(merged.find("cat"), 0);
  EXPECT_THAT(labels_of(read(text, "label_column = 1\nsimilar_classes = 'keep'"), {}).ids,
              ElementsAre(1, 0, 2, 3));
}

TEST_F(Csv, AFileThatThreadsShareReadsAsOne) {
  for (const std::string label : {"a", "\"b\n1;2;c\n3;4;d\""}) {  // Cuts fall within the second.
    std::string text = "x;z;y\n";
    constexpr int count = 60'000;
    for (int row = 0; row < count; ++row)
      text += fmt::format("{};{};{}\n{}", row, row % 7, row % 9 == 0 ? "e" : label,
                          row % 100 == 0 ? "\n" : "");
    const std::string keys = "label_column = -1\nquotes = true";
    const Table table = read(text + "1;2,5;f", keys);
    ASSERT_EQ(table.rows(), count + 1);
    const Texts names = names_of(table);
    for (int row = 0; row < count; ++row) {
      ASSERT_THAT(table.features->row(row), ElementsAre(row, row % 7));
      ASSERT_EQ(names[row] == "e", row % 9 == 0);
    }
    const std::string last_line = fmt::format("line {}", std::ranges::count(text, '\n') + 1);
    for (const char* row : {"1;x;f", "1;2;", "1;2,500;f"})
      EXPECT_THAT(fault(text + row, keys), HasSubstr(last_line));
  }
}

TEST_F(Csv, ColumnsAreFoundInAnyCaseAndScript) {
  const Table table =
      read("ID,Größe,ВИД,ok\nr1,1,a,True\nr2,2,b,FALSE\n", "label_column = 'вид'\nignore = 'id'");
  EXPECT_EQ(rows_of(*table.features), (Rows{{1, 1}, {2, 0}}));
  EXPECT_THAT(*table.feature_names, ElementsAre("Größe", "ok"));
  EXPECT_THAT(fault("x,kind\n1,a\n", "label_column = 'kinds'"), HasSubstr("did you mean \"kind\""));
  EXPECT_THAT(fault("y,y\n1,2\n", "label_column = 'y'"), HasSubstr("2 columns have this name"));
  EXPECT_THAT(fault("x,y\n1,2\n", "label_column = 2"), HasSubstr("a column from 0 to 1"));
}

TEST_F(Csv, CategoriesAreEncodedOneHotAfterTheNumbers) {
  const Table table =
      read("hue,x,y\nred,7,a\n?,8,b\nred,9,a\n", "label_column = 'y'\ncategorical = 'hue'");
  EXPECT_EQ(rows_of(*table.features), (Rows{{7, 0, 1}, {8, 1, 0}, {9, 0, 1}}));
  EXPECT_THAT(*table.feature_names, ElementsAre("x", "hue=?", "hue=red"));
  EXPECT_EQ(read("hue,size\nred,big\nred,small\n", "categorical = true\nheader = true").rows(), 2);
  EXPECT_EQ(read("red,big\nred,small\nblue,big\n", "categorical = true").rows(), 3);
}

TEST_F(Csv, LabelsComeFromASecondFileWithOrWithoutAName) {
  const std::string features = "1\n2\n3\n";
  for (const char* labels : {"big cat\ndog\ndog\n", "Species\nbig cat\ndog\ndog\n",
                             "label\nbig cat\ndog\ndog", ",y\n0,big cat\n1,dog\n2,dog\n"}) {
    write("y.txt", labels);
    EXPECT_THAT(names_of(read(features, "labels = 'y.txt'")), ElementsAre("big cat", "dog", "dog"))
        << labels;
  }
  write("y.txt", "item,truth\n0,5\n1,6\n2,5\n");
  EXPECT_THAT(names_of(read(features, "labels = 'y.txt'\nlabel_column = 'truth'")),
              ElementsAre("5", "6", "5"));
  write("y.txt", "0\n5\n6\n5\n");
  EXPECT_THAT(fault(features, "labels = 'y.txt'"),
              AllOf(HasSubstr("4 labels"), HasSubstr("label_header = true")));
  EXPECT_THAT(names_of(read(features, "labels = 'y.txt'\nlabel_header = true")),
              ElementsAre("5", "6", "5"));
  for (const char* labels : {"digit\n5\n6\n", "label\ncat\ndog\n"}) {
    write("y.txt", labels);
    EXPECT_THAT(fault(features, "labels = 'y.txt'"), HasSubstr("2 labels"));
  }
}

TEST_F(Csv, NoRowOfWordsIsTakenForAHeaderOrATitleOnAGuess) {
  const std::string keys = "label_column = 0\ncategorical = true\n";
  for (const char* text : {"item,A,B,C\ncat,A,B,A\ndog,B,A,C\nrat,C,C,B\n",
                           "measles,rash,high\nmumps,swelling,low\npox,itch,low\nflu,ache,low\n",
                           "animal,1,2,3\ncat,1,0,1\ndog,0,1,1\nrat,0,0,1\n"}) {
    EXPECT_THAT(fault(text, keys), HasSubstr("`header = true` or `header = false`")) << text;
    EXPECT_EQ(read(text, keys + "header = true").rows(), 3);
    EXPECT_EQ(read(text, keys + "header = false").rows(), 4);
  }
  const std::string ragged =
      "flu,fever,,\ncold,cough,sneeze,\nmumps,rash,fever,cough\npox,rash,itch,fever\n";
  EXPECT_THAT(names_of(read(ragged, keys + "header = false")),
              ElementsAre("flu", "cold", "mumps", "pox"));
  EXPECT_THAT(fault(ragged, keys), HasSubstr("`skip = 2`"));
  EXPECT_THAT(fault(ragged, keys + "header = true"), HasSubstr("`skip = 2`"));
  const std::string hashes = "y,a,b\n#1 fan,\"no, never\",no\nother,yes,no\n";
  EXPECT_THAT(fault(hashes, keys), HasSubstr("line 2: this could be a comment or a row"));
  EXPECT_THAT(names_of(read(hashes, keys + "comments = false")), ElementsAre("#1 fan", "other"));
}

TEST_F(Csv, DecimalCommasDoNotOutweighSemicolons) {
  const Table table = read("disease;fever;share\nflu;yes;6,5\ncold;no;12,5\npox;yes;1,5\n",
                           "label_column = 0\ncategorical = 'text'");
  EXPECT_EQ(rows_of(*table.features), (Rows{{6.5, 0, 1}, {12.5, 1, 0}, {1.5, 0, 1}}));
}

TEST_F(Csv, StrayQuotesSwallowNoRow) {
  const std::string keys = "label_column = -1\nignore = 0\n";
  for (const char* delimiter : {"\t", ","}) {
    const std::string text = boost::replace_all_copy(
        "text|a|y\n\"One of|1|p\nplain|2|n\nhe is 6 ft 2\"|3|p\nmore|4|n\n"s, "|", delimiter);
    EXPECT_THAT(fault(text, keys), AllOf(HasSubstr("line 2"), HasSubstr("`quotes = false`")));
    EXPECT_EQ(rows_of(*read(text, keys + "quotes = false").features), (Rows{{1}, {2}, {3}, {4}}));
  }
  EXPECT_EQ(read("text\ta\ty\n\"Big\" data\t1\tp\n\"two\nlines\"\t2\tn\n", keys).rows(), 2);
  EXPECT_THAT(names_of(read("4 2\nthe 0.1 0.2\n\" 0.5 0.2\nof 0.4 0.4\n# 0.1 0.9\n",
                            "label_column = 0\nskip = 1")),
              ElementsAre("the", "\"", "of", "#"));
}

/// A random way of saving a table.
class Style {
 public:
  explicit Style(Random& random)
      : delimiter_(std::string(",;\t|").substr(random.below(4), 1)),
        decimal_comma_(delimiter_ != "," && random.below(2) == 0),
        padding_(random.below(3) == 0 ? " " : ""),
        ending_(Texts{"\n", "\r\n", "\r", "\n\n"}[random.below(4)]),
        quote_all_(random.below(4) == 0) {}

  std::string number(double value) const {
    const std::string text = fmt::to_string(value);
    return decimal_comma_ ? boost::replace_all_copy(text, ".", ",") : text;
  }

  std::string line(Texts cells) const {
    for (std::string& cell : cells) {
      if (quote_all_ || cell.find_first_of(delimiter_ + "\"\n") != std::string::npos) {
        cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
      }
    }
    return fmt::to_string(fmt::join(cells, delimiter_ + padding_)) + ending_;
  }

 private:
  std::string delimiter_;
  bool decimal_comma_;
  std::string padding_;
  std::string ending_;
  bool quote_all_;
};

struct RandomTable {
  Rows rows;
  Texts labels;
  std::string text;

  explicit RandomTable(Random& random) : rows(2 + random.below(random.below(8) == 0 ? 400 : 9)) {
    const Style style(random);
    const std::size_t columns = 2 + random.below(5);
    const bool header = random.below(3) > 0;
    const bool indexed = header && random.below(3) == 0;
    if (random.below(3) == 0) text += "\xef\xbb\xbf";
    if (random.below(3) == 0) text += "# a comment, of sorts\n";
    if (header && random.below(3) == 0) text += style.line({"A title"});
    Texts cells(indexed ? 1 : 0);
    for (std::size_t j = 0; j <= columns; ++j) cells.push_back(fmt::format("name {}", j));
    if (header) text += style.line(cells);
    const Texts classes{"a", "b c", "d,e", "f;g", "say \"h\"", "i\nj", "é|ü"};
    for (auto& row : rows) {
      cells.assign(indexed ? 1 : 0, std::to_string(labels.size()));
      for (std::size_t j = 0; j < columns; ++j) {
        row.push_back(random.normal() * std::pow(10.0, static_cast<double>(random.below(13)) - 6));
        cells.push_back(style.number(row.back()));
      }
      cells.push_back(labels.emplace_back(classes[random.below(classes.size())]));
      text += style.line(cells);
    }
  }
};

TEST_F(Csv, RandomTablesInRandomStylesComeBackExactly) {
  Random random(15, 0, "tables");
  for (int i = 0; i < 600; ++i) {
    const RandomTable written(random);
    ASSERT_EQ(fault(written.text), "accepted") << written.text;
    const Table table = read(written.text);
    ASSERT_EQ(rows_of(*table.features), written.rows) << written.text;
    ASSERT_EQ(names_of(table), written.labels) << written.text;
  }
}

TEST_F(Csv, ABrokenCellOrRowAnywhereIsNeverPassedOver) {
  Random random(16, 0, "breaks");
  for (int i = 0; i < 600; ++i) {
    std::vector<Texts> rows(3 + random.below(4), Texts(3 + random.below(3)));
    for (Texts& row : rows) {
      for (std::string& cell : row) cell = std::to_string(random.below(50));
    }
    Texts& row = rows[random.below(rows.size())];
    const std::size_t column = random.below(row.size() - 1);
    row[column] = Texts{"", "NaN", "oops", "inf", "1,2", "cut"}[random.below(6)];
    if (row[column] == "cut") row.resize(std::max<std::size_t>(column, 2));
    std::string text;
    for (const Texts& cells : rows) text += fmt::format("{}\n", fmt::join(cells, ","));
    ASSERT_THAT(fault(text), HasSubstr(" line ")) << text;
  }
}

}  // namespace
}  // namespace askbench::test
