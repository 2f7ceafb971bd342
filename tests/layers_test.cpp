#include <algorithm>
#include <set>
#include <sstream>

#include "tests/support/files.hpp"
#include "tests/support/harness.hpp"

namespace askbench::test {
namespace {

/// The paths that a file includes in quotes.
std::vector<std::string> includes_of(const std::filesystem::path& file) {
  const std::string directive = "#include \"";
  std::vector<std::string> paths;
  std::istringstream lines(content_of(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(directive))
      paths.push_back(line.substr(directive.size(), line.rfind('"') - directive.size()));
  }
  return paths;
}

/// What the files whose paths start with `folder` may include, by how those paths start. Every rule
/// that fits a file applies to it.
struct Layer {
  std::string folder;
  std::vector<std::string> allowed;
  std::vector<std::string> barred{};
};

const std::vector<Layer>& layers() {
  static const std::vector<Layer> all{
      {"sim/", {"sim/"}},
      {"sim/settings/", {"sim/settings/", "sim/error"}},
      {"sim/threads/", {"sim/threads/"}},
      {"sim/math/",
       {"sim/math/", "sim/threads/", "sim/error", "sim/item", "sim/random", "sim/ties"}},
      {"sim/engine/", {"sim/"}, {"sim/protocols/", "sim/math/"}},
      {"learners/", {"sim/", "learners/"}},
      // What only rules candidates out must define no learner.
      {"learners/", {""}, {"sim/math/quantized/sketch"}},
      {"learners/search/", {"sim/", "learners/search/", "learners/builtin"}},
      {"learners/adaptation/", {"sim/", "learners/adaptation/", "learners/builtin"}},
      {"learners/cover/", {"sim/", "learners/cover/", "learners/builtin"}},
      {"oracles/", {"sim/", "oracles/"}},
      {"oracles/data/", {"sim/", "oracles/data/"}, {"sim/protocols/"}},
      {"oracles/labelers/", {"sim/", "oracles/labelers/", "oracles/data/"}, {"sim/protocols/"}},
      {"analysis/", {"sim/", "analysis/"}, {"sim/protocols/"}},
      {"analysis/storage/", {"sim/", "analysis/storage/", "analysis/results"}},
      {"scenarios/", {"sim/", "learners/builtin", "oracles/", "analysis/", "scenarios/"}},
      {"cli/", {"sim/", "analysis/", "scenarios/", "cli/"}, {"sim/protocols/"}},
      {"python/", {"sim/", "oracles/", "analysis/", "scenarios/", "cli/", "python/"}}};
  return all;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
  for (const auto& [folder, allowed, barred] : layers()) {
    std::size_t seen = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (!entry.is_regular_file()) continue;
      for (const std::string& path : includes_of(entry.path())) {
        const auto fits = [&](const std::string& start) { return path.starts_with(start); };
        EXPECT_TRUE(std::ranges::any_of(allowed, fits) && std::ranges::none_of(barred, fits))
            << entry.path() << " includes " << path;
        ++seen;
      }
    }
    EXPECT_GT(seen, 0) << folder;
  }
}

TEST(Layers, TheTestsMirrorTheSources) {
  const std::set<std::string> own{"benchmarks", "conformance", "fuzz", "golden", "support"};
  const std::filesystem::path tests = source_path("tests");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(tests)) {
    const auto folder = entry.path().parent_path().lexically_relative(tests);
    if (entry.path().extension() != ".cpp" || own.contains(*folder.begin())) continue;
    EXPECT_TRUE(std::filesystem::is_directory(source_path(folder))) << entry.path();
  }
}

}  // namespace
}  // namespace askbench::test
