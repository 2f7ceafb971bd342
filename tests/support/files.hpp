#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace askbench::test {

/// The root of the source tree. It is defined in a file that the build generates.
const char* source_root();
inline std::string source_path(const std::string& path) { return source_root() + ("/" + path); }

/// A temporary folder, removed with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return (folder_ / name).string(); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;
  std::vector<std::string> names() const;

 private:
  std::filesystem::path folder_;
};

std::string content_of(const std::filesystem::path& path);
std::string gzipped(const std::string& content);

/// An IDX file of bytes.
std::string idx(const std::vector<std::uint32_t>& shape, const std::vector<int>& values);

/// The first Fashion-MNIST images, centred and scaled to unit length, as a data table.
std::string fashion_table(std::size_t rows);

/// A file under $ASKBENCH_DATA, where outside datasets are kept.
std::string outside_data(const std::string& name);

}  // namespace askbench::test

#define SKIP_WITHOUT(file) \
  if (!std::filesystem::exists(file)) GTEST_SKIP() << "needs " << (file) << ", which is absent"

#define FASHION_MNIST "/usr/share/datasets/fashion-mnist"
