#include "oracles/labelers/crowd.hpp"

#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

class CrowdFiles : public Tables {
 protected:
  /// The answers, y or n, on each of the three rows of the oracle's table.
  std::vector<std::string> answers(const std::string& text, const std::string& keys = "",
                                   const std::string& table = "id,a\np,1\nq,2\nr,3\n") const {
    write("a.csv", text);
    write("t.csv", table);
    const auto parsed = [&](const std::string& toml, const Type& type) {
      return resolve(parse_toml(toml, {"test.toml", path("")}), *type.fields);
    };
    const Crowd crowd(parsed("path = 'a.csv'\n" + keys, Crowd::type()), {{"no", "yes"}}, Inputs{},
                      Value::Table{{"data", parsed("path = 't.csv'\nignore = 0", data_table())}});
    std::vector<std::string> rows(3);
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      for (const Crowd::Record& record : crowd.on(row)) rows[row] += record.label == 1 ? 'y' : 'n';
    }
    return rows;
  }
  std::string fault(const std::string& text, const std::string& keys = "",
                    const std::string& table = "id,a\np,1\nq,2\nr,3\n") const {
    return refusal([&] { answers(text, keys, table); });
  }
};

TEST_F(CrowdFiles, RowNumbersMustFitTheTable) {
  const std::string from_one = "item,worker,label\n1,u,yes\n2,u,no\n3,u,no\n";
  EXPECT_THAT(fault(from_one), HasSubstr("`first_item = 1`"));
  EXPECT_THAT(answers(from_one, "first_item = 1"), ElementsAre("y", "n", "n"));
  EXPECT_THAT(fault(from_one, "first_item = 0"),
              HasSubstr("the item 3, but the oracle's file has 3 rows"));
}

TEST_F(CrowdFiles, ItemsAreMatchedToTheTablesIds) {
  const std::string text = "item,worker,label\n0,u,yes\n1,u,no\n1,v,no\n";
  EXPECT_THAT(answers(text, "", "item,a\n2,1\n1,2\n0,3\n"), ElementsAre("", "nn", "y"));
  EXPECT_THAT(answers(text, "", "id,a\n0,1\n1,2\n2,3\n"), ElementsAre("y", "nn", ""));
  const std::string reversed = "id,a\n2,1\n1,2\n0,3\n";
  EXPECT_THAT(fault(text, "", reversed), HasSubstr("`id_column = \"id\"`"));
  EXPECT_THAT(answers(text, "id_column = 'id'", reversed), ElementsAre("", "nn", "y"));
  write("names.txt", "1\n0\n");
  EXPECT_THAT(fault(text, "items = 'names.txt'"),
              HasSubstr("names 2 items, but the oracle's file has 3 rows"));
}

TEST_F(CrowdFiles, AnswersAreReadAsLabelsAre) {
  const std::string cased = "item,worker,label\n0,u,yes\n0,v,Yes\n2,u,no\n";
  EXPECT_THAT(fault(cased), HasSubstr(R"("Yes" and "yes" could be one class or two)"));
  EXPECT_THAT(answers(cased, "similar_classes = 'merge'"), ElementsAre("yy", "", "n"));
  const std::string gaps = "item,worker,label\n0,u,NA\n1,u,yes\n1,v,?\n2,u,no\n";
  EXPECT_THAT(fault(gaps), HasSubstr("line 2: the value of \"label\" is missing"));
  EXPECT_THAT(answers(gaps, "missing = 'drop'"), ElementsAre("", "y", "n"));
}

}  // namespace
}  // namespace askbench::test
