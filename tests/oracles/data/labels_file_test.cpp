#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

class LabelsFile : public Tables {
 protected:
  std::vector<std::string> joined(const std::string& table, const std::string& labels,
                                  const std::string& keys = "ignore = 0") const {
    write("x.csv", table);
    write("y.csv", labels);
    return names_of(load("path = 'x.csv'\nlabels = 'y.csv'\nlabel_column = -1\n" + keys));
  }
  std::string fault(const std::string& table, const std::string& labels,
                    const std::string& keys = "ignore = 0") const {
    return refusal([&] { joined(table, labels, keys); });
  }
};

TEST_F(LabelsFile, RowsAreMatchedByAColumnThatBothFilesName) {
  const std::string table = "id,a\nr0,0\nr1,5\nr2,9\n";
  EXPECT_THAT(joined(table, "ID,y\nr2,c\nr0,a\nr1,b\n"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(joined(table, "id,y\nr3,d\nr2,c\nr1,b\nr0,a\n"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(joined("id,a\n1.0,0\n2.0,5\n", "id,y\n2,b\n1,a\n"), ElementsAre("a", "b"));
  EXPECT_THAT(joined("patient,a\np,0\nq,5\np,9\n", "patient,y\nq,b\np,a\n", "group_column = 0"),
              ElementsAre("a", "b", "a"));
  EXPECT_THAT(fault(table, "id,y\nr2,c\nr0,a\nr7,b\n"),
              HasSubstr("lacks \"r1\", which is on line 3"));
}

TEST_F(LabelsFile, PositionIsRefusedWhereOtherColumnsSpeakAgainstIt) {
  struct Case {
    std::string table;
    std::string labels;
    std::string keys;
  };
  for (const auto& [table, labels, keys] : std::vector<Case>{
           {"id,a\nr0,0\nr1,5\nr2,9\n", "sample,y\nr2,c\nr0,a\nr1,b\n", "ignore = 0"},
           {"id,a\nr0,0\nr1,5\nr2,9\n", "file,y\nr2.png,c\nr0.png,a\nr1.png,b\n", "ignore = 0"},
           {"id,a\nr0,0\nr1,5\nr2,9\n", "id,y\nr2,c\nr0,a\nr0,b\n", "ignore = 0"},
           {"r0,0\nr1,5\nr2,9\n", "r2,c\nr0,a\nr1,b\n", "ignore = 0"},
           {",a\n0,0\n1,5\n2,9\n", ",y\n2,c\n0,a\n1,b\n", ""},
           {"a\n0\n5\n9\n", "id,y\n2,c\n0,a\n1,b\n", ""}}) {
    EXPECT_THAT(fault(table, labels, keys), HasSubstr("`by_position = true`")) << labels;
    EXPECT_THAT(joined(table, labels, keys + "\nby_position = true"), ElementsAre("c", "a", "b"));
  }
  EXPECT_THAT(joined("id,a\nr0,0\nr1,5\n", "name,y\nr0,a\nr1,b\n"), ElementsAre("a", "b"));
}

}  // namespace
}  // namespace askbench::test
