#include <fmt/core.h>

#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

class DiagnosisFiles : public Tables {
 protected:
  std::string scenario(const std::string& text, const std::string& keys) const {
    write("t.csv", text);
    return fmt::format(
        "learner = [{{ type = 'offline-optimal' }}]\n[oracle]\ntype = 'diagnosis'\n"
        "draw = 'each-once'\n[oracle.data]\npath = '{}'\n{}",
        path("t.csv"), keys);
  }
  double cover_time(const std::string& text, const std::string& keys) const {
    return finals(run(scenario(text, keys)), "cover_time")[0];
  }
};

// In each of these, four rows differ in two yes-or-no tests, so every row takes both.

TEST_F(DiagnosisFiles, ANameIsNoTest) {
  for (const std::string header : {"name", "disease"}) {
    const std::string text = header + ",fever,cough\nflu,1,1\ncold,0,1\nwell,0,0\nbug,1,0\n";
    EXPECT_THAT(refusal(scenario(text, "")), HasSubstr("ignore = [\"" + header + "\"]"));
    EXPECT_EQ(cover_time(text, "ignore = 0"), 2);
  }
}

TEST_F(DiagnosisFiles, OutcomesAreReadAsLabelsAre) {
  const std::string cased =
      "disease,fever,cough\nflu,yes,yes\ncold,no,yes\nwell,No,no\nbug,Yes,no\n";
  EXPECT_THAT(refusal(scenario(cased, "label_column = 0")), HasSubstr("could be one class or two"));
  EXPECT_EQ(cover_time(cased, "label_column = 0\nsimilar_classes = 'merge'"), 2);
  const std::string gaps = "y,fever,cough\nflu,yes,yes\ncold,?,yes\nwell,NA,no\nbug,yes,no\n";
  EXPECT_EQ(cover_time(gaps, "label_column = 0"), 2);
  EXPECT_EQ(cover_time(gaps, "label_column = 0\nmissing = 'drop'"), 1);
  EXPECT_THAT(refusal(scenario(gaps, "missing = 'mean'")), HasSubstr("outcomes have no mean"));
}

TEST_F(DiagnosisFiles, ATotalIsNoHypothesis) {
  const std::string text =
      "y,fever,cough,cases\nflu,1,1,10\ncold,0,1,20\nwell,0,0,30\nbug,1,0,5\nTotal,,,65\n";
  const std::string keys = "label_column = 0\nignore = 'cases'\n";
  EXPECT_THAT(refusal(scenario(text, keys)), HasSubstr("line 6: if this last row is a total"));
  EXPECT_EQ(cover_time(text, keys + "skip_last = 1"), 2);
}

}  // namespace
}  // namespace askbench::test
