#include <fmt/core.h>

#include <numeric>

#include "oracles/data/read_tables.hpp"
#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

class ColumnDecisions : public Tables {
 protected:
  Table read(const std::string& text, const std::string& keys = "") const {
    write("t.csv", text);
    return load("path = 't.csv'\nlabel_column = 'y'\n" + keys);
  }
  std::string fault(const std::string& text, const std::string& keys = "") const {
    return refusal([&] { read(text, keys); });
  }
  std::vector<std::string> classes(const std::string& labels, const std::string& keys = "") const {
    return labels_of(read("y,x\n" + labels, keys), {}).classes;
  }

  /// Two tables read together. `keys` go to the second.
  std::vector<Table> together(const std::string& first, const std::string& second,
                              const std::string& keys = "") const {
    const auto table = [&](const std::string& name, const std::string& text,
                           const std::string& more) {
      write(name, text);
      const std::string toml =
          fmt::format("path = '{}'\nlabel_column = -1\ncategorical = 'text'\n{}", name, more);
      return resolve(parse_toml(toml, {"test.toml", path("")}), *data_table().fields);
    };
    return read_tables(std::vector{table("a.csv", first, ""), table("b.csv", second, keys)},
                       Inputs{});
  }
};

/// A table whose column `k` has these values.
std::string with_column(const std::vector<int>& values) {
  std::string text = "k,x,y\n";
  for (const int value : values) text += fmt::format("{},0.5,a\n", value);
  return text;
}

TEST_F(ColumnDecisions, OneMessageListsEveryColumnAndItsKeysLoadTheTable) {
  const std::string text =
      "PassengerId,y,Name,Sex,Age,Port,Notes\n1,0,\"Ames, Mr. A\",male,22,S,\n2,1,\"Bell, Ms. "
      "B\",female,,C,\n"
      "3,NA,\"Cole, Mr. C\",male,90,s,\n4,1,\"Dunn, Ms. D\",female,30,,\n";
  const std::string message = fault(text);
  for (const char* finding :
       {"\"PassengerId\" looks like an id", "\"Name\" looks like an id", "\"Sex\" holds text",
        "\"Port\" holds text", "\"Age\" is missing in 1 of 4 rows, first on line 3",
        "\"Notes\" has no values", "the label is missing in 1 of 4 rows, first on line 4",
        R"("S" and "s" could be one class or two)"})
    EXPECT_THAT(message, HasSubstr(finding));
  const Table table = read(text, message.substr(message.find("  ignore = ")));
  EXPECT_THAT(*table.feature_names,
              ElementsAre("Age", "Sex=female", "Sex=male", "Port=?", "Port=C", "Port=S"));
  EXPECT_EQ(rows_of(*table.features),
            (Rows{{22, 0, 1, 0, 0, 1}, {26, 1, 0, 0, 1, 0}, {30, 1, 0, 1, 0, 0}}));
  EXPECT_THAT(table.file_rows, ElementsAre(0, 1, 3));
}

TEST_F(ColumnDecisions, DropLeavesOnlyCompleteRowsAndTheirCategories) {
  const Table table = read("age,job,y\n22,cook,0\n,cook,1\n?,nurse,0\n41, ?,1\n30,smith,1\n",
                           "missing = 'drop'\ncategorical = 'text'");
  EXPECT_EQ(rows_of(*table.features), (Rows{{22, 1, 0}, {30, 0, 1}}));
  EXPECT_THAT(table.layout, HasSubstr("rows dropped for a missing value: 3"));
  EXPECT_THAT(fault("a,b,y\n1,,0\n,2,1\n", "missing = 'drop'"), HasSubstr("no row is left"));
  EXPECT_EQ(read("a,y\n1,0\n2,1\n,\n,1\n", "rows = [0, 2]").rows(), 2);
}

TEST_F(ColumnDecisions, AColumnThatNumbersTheRowsIsNoFeatureUntilTheUserSaysSo) {
  std::vector<int> run(40);
  std::iota(run.begin(), run.end(), 101);
  std::vector<int> shuffled = run;
  Random random(1, 0, "ids");
  random.shuffle(std::span(shuffled));
  std::vector<int> falling = run;
  for (int& id : falling) id *= -id;
  for (const auto& ids : {run, shuffled, falling}) {
    EXPECT_THAT(fault(with_column(ids)),
                HasSubstr("\"k\" looks like an id or a name, as it numbers the rows"));
    EXPECT_EQ(read(with_column(ids), "ignore = 'k'").features->columns(), 1);
    EXPECT_EQ(read(with_column(ids), "as_features = 'k'").features->columns(), 2);
  }
  shuffled[7] = shuffled[30];
  EXPECT_EQ(fault(with_column(shuffled)), "accepted");
}

TEST_F(ColumnDecisions, IdsAndNamesAreKnownByTheirHeaders) {
  for (const char* header :
       {"id", "ID", "patient_id", "sampleID", "Id number", "File Name", "index", "Case No."})
    EXPECT_THAT(fault(fmt::format("{},x,y\n7,1,a\n7,2,b\n", header)), HasSubstr("by its header"))
        << header;
  for (const char* header : {"acid", "humidity", "body mass index", "NO", "atomic number", "width"})
    EXPECT_EQ(fault(fmt::format("{},x,y\n7,1,a\n7,2,b\n", header)), "accepted") << header;
  EXPECT_EQ(fault("shop_id,y\n7,a\n8,b\n", "categorical = ['shop_id']"), "accepted");
}

TEST_F(ColumnDecisions, ASlipFarDownAColumnOfNumbersDoesNotMakeItCategorical) {
  std::string text = "x,z,y\n";
  for (int row = 0; row < 300; ++row) text += fmt::format("{}.5,{},a\n", row, row % 2);
  EXPECT_THAT(fault(text + "n.d.,0,a\n", "categorical = 'text'"),
              HasSubstr(R"("x" holds numbers, but also "n.d." on line 302)"));
  EXPECT_THAT(*read(text + "1,more,a\n", "categorical = 'text'").feature_names,
              ElementsAre("x", "z=0", "z=1", "z=more"));
}

TEST_F(ColumnDecisions, AmountsWithMarksAreNoCategories) {
  for (const char* amount : {"1,200.50", "$12", "1 200", "15%"}) {
    EXPECT_THAT(fault(fmt::format("x,y\n7,a\n\"{}\",b\n", amount), "categorical = 'text'"),
                HasSubstr("no unit or thousands mark"))
        << amount;
  }
}

TEST_F(ColumnDecisions, MissingMarksAreNoClasses) {
  const std::string labels = "male,1\nNA,2\nfemale,3\n?,4\n";
  EXPECT_THAT(refusal([&] { classes(labels); }), HasSubstr("the label is missing in 2 of 4 rows"));
  EXPECT_THAT(classes(labels, "missing = 'drop'"), ElementsAre("female", "male"));
  EXPECT_THAT(classes(labels, "missing = 'drop'\nnot_missing = 'NA'"),
              ElementsAre("NA", "female", "male"));
  EXPECT_THAT(*read("hue,y\nred,a\nNA,a\n,a\nnull,a\n", "categorical = 'text'\nas_features = 0")
                   .feature_names,
              ElementsAre("hue=?", "hue=red"));
}

TEST_F(ColumnDecisions, CodesAreNotMergedAsNumbers) {
  const std::string codes = "1.1,0\n1.10,0\n038,0\n38,0\n12E3,0\n12000,0\n";
  EXPECT_EQ(classes(codes + "V10,0\n").size(), 7);
  EXPECT_THAT(refusal([&] { classes(codes); }),
              HasSubstr(R"("1.1" and "1.10" could be one class or two)"));
  EXPECT_EQ(classes(codes, "similar_classes = 'keep'").size(), 6);
  EXPECT_THAT(classes(codes, "similar_classes = 'merge'"), ElementsAre("1.1", "38", "12000"));
  // A table that happens to have no words spells its codes as the other does.
  const auto tables = together("x,y\n0,1.10\n0,038\n", "x,y\n0,1.10\n0,V10\n");
  EXPECT_THAT(labels_of(tables[0], {}).classes, ElementsAre("1.10", "038", "V10"));
}

TEST_F(ColumnDecisions, TablesMeetByTheNamesOfTheirColumns) {
  const std::string first = "a,b,sex,y\n1,2,m,p\n3,4,f,q\n";
  const auto second = [&](const std::string& text, const std::string& keys = "") {
    return rows_of(*together(first, text, keys)[1].features);
  };
  EXPECT_EQ(second("Sex,B,A,y\nm,6,5,p\n"), (Rows{{5, 6, 0, 1}}));
  for (const char* text : {"c,d,kind,y\n6,5,m,p\n7,7,m,p\n", "6,5,m,p\n7,7,m,p\n"}) {
    EXPECT_THAT(refusal([&] { second(text); }), HasSubstr("`by_position = true`"));
    EXPECT_EQ(second(text, "by_position = true")[0], (std::vector<double>{6, 5, 0, 1}));
  }
  EXPECT_THAT(refusal([&] { second("a,b,sex,y\n1,2,0,p\n"); }),
              HasSubstr("list the same under `categorical`"));
  EXPECT_THAT(refusal([&] { second("a,b,sex,y\n1,2,man,p\n1,2,woman,p\n"); }),
              HasSubstr("spell them alike"));
  EXPECT_THAT(refusal([&] { second("a,b,sex,y\n1,2,M,p\n"); }),
              HasSubstr(R"("M" and "m" could be one class)"));
  EXPECT_EQ(rows_of(*together("t,T,y\n1,2,p\n", "T,t,y\n4,3,p\n")[1].features), (Rows{{3, 4}}));
}

}  // namespace
}  // namespace askbench::test
