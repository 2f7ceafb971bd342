#include <map>
#include <set>
#include <sstream>

#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// The first folder of each path that a file includes in quotes.
std::set<std::string> folders_included(const std::filesystem::path& file) {
  const std::string directive = "#include \"";
  std::set<std::string> folders;
  std::istringstream lines(content_of(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive))
      folders.insert(line.substr(directive.size(), line.find('/') - directive.size()));
  }
  return folders;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  const std::map<std::string, std::set<std::string>> allowed{
      {"sim", {"sim"}},
      {"learners", {"sim", "learners"}},
      {"oracles", {"sim", "oracles"}},
      {"analysis", {"sim", "analysis"}},
      {"scenarios", {"sim", "learners", "oracles", "analysis", "scenarios"}},
      {"cli", {"sim", "analysis", "scenarios", "cli"}},
      {"python", {"sim", "oracles", "analysis", "scenarios", "cli", "python"}}};
  for (const auto& [folder, below] : allowed) {
    std::set<std::string> included;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (entry.is_regular_file()) included.merge(folders_included(entry.path()));
    }
    EXPECT_EQ(included, below) << folder;
  }
}

}  // namespace
}  // namespace askbench::test
