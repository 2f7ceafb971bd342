#include "scenarios/parse/document.hpp"

#include <gtest/gtest.h>

#include "sim/settings/value_text.hpp"

namespace askbench::test {
namespace {

TEST(Setting, IsReadAsAUserWouldTypeIt) {
  const auto value_after = [](const std::string& key, const std::string& text) {
    Value scenario = parse_toml("learner = [{ type = 'oful' }]\ncheck = [{}]", {"s.toml", {}});
    apply_setting(scenario, key + '=' + text);
    return to_toml(entry_at(scenario, key, scenario));
  };
  EXPECT_EQ(value_after("learner.oful.ridge", ".5"), "0.5");
  EXPECT_EQ(value_after("learner.oful.ridge", "5."), "5.0");
  EXPECT_EQ(value_after("oracle.theta", "[-.5,.25e1, '.5']"), R"([-0.5, 2.5, ".5"])");
  EXPECT_EQ(value_after("oracle.data.path", "./1.csv"), R"("./1.csv")");
  EXPECT_EQ(value_after("oracle.positive", "2024-01-31"), R"("2024-01-31")");
  EXPECT_EQ(value_after("seed", "2024"), "2024");
  for (const char* key : {"name", "learner.oful.match", "check.0.name", "check.0.learner"}) {
    for (const std::string name : {"2024", "1.10", ".5", "true", "007"})
      EXPECT_EQ(value_after(key, name), '"' + name + '"') << key;
    EXPECT_EQ(value_after(key, "'quoted'"), R"("quoted")");
  }
}

}  // namespace
}  // namespace askbench::test
