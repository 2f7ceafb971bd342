#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/storage/shard.hpp"

namespace askbench {

/// `FILE.parts/`, which holds what has been computed for a results file and not yet merged into it.
/// Any number of processes may use it at once, and none takes a lock.
class PartsFolder {
 public:
  using Path = std::filesystem::path;

  /// Refuses a path that cannot be a results file. A symbolic link keeps pointing at the results.
  explicit PartsFolder(const Path& results);

  /// The results file, as the user named it and as it really is.
  const std::string& name() const { return name_; }
  const Path& file() const { return file_; }
  const Path& folder() const { return folder_; }
  bool has_file() const;
  /// Whether neither the file nor the folder exists.
  bool is_unused() const;

  /// Its files whose names end so, in order of name.
  std::vector<Path> list(std::string_view ending) const;
  /// Seals some bytes and commits them under a name.
  void put(const std::string& name, std::string bytes) const;
  /// Whether a file of the folder is named as askbench names them, and so is its to remove.
  static bool is_own(const Path& path);
  /// The bytes of a file, or nothing if it has gone.
  static std::optional<std::string> read(const Path& path);

  /// The layout that the latest run aims at: its plan or, if there is none, the results file's.
  Results plan() const;
  /// Whether the folder has a plan for other trials than the layout's.
  bool has_other_plan(const Results& layout) const;
  /// Makes a layout the plan.
  void announce(const Results& layout) const;
  /// Once a layout has been merged: removes its plan, what dead processes left, and the folder.
  void tidy(const Results& layout) const;
  void remove_if_empty() const;

  /// How the names of a shard's parts start. Those of one run's shards share all but the index.
  static std::string prefix(const Results& layout, std::size_t shards);

 private:
  std::optional<Results> stored_plan() const;

  std::string name_;
  Path file_;
  Path folder_;
};

/// A short hash of the trials and arrays that a layout has.
std::string layout_digest(const Results& layout);

/// Whether two layouts have the same cells, names, metrics and provenance.
bool same_layout(const Results& first, const Results& second);

}  // namespace askbench
