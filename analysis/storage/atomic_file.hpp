#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace askbench {

/// An open file. Every fault is a std::system_error that names it.
class File {
 public:
  /// Opens a file for reading.
  explicit File(std::filesystem::path path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::size_t size() const;
  void read(std::size_t offset, std::span<char> bytes) const;
  /// Whether its path still leads to it.
  bool in_place() const;

 protected:
  File(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

/// A new file under a name of its own, which is removed unless it is committed.
class TemporaryFile : public File {
 public:
  /// Its name is `stem`, a random number and ".tmp". It is to become `destination`.
  TemporaryFile(const std::filesystem::path& stem, std::filesystem::path destination);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::filesystem::path& path() const { return path_; }
  /// Claims disk space, so that a lack of it is found now.
  void reserve(std::size_t bytes) const;
  void write(std::size_t offset, std::span<const char> bytes) const;
  void sync() const;
  /// Renames it, once synced, so that the destination holds either its old content or all of this.
  /// The destination keeps its mode and, where that is allowed, its owner and extended attributes.
  void commit() const;

 private:
  void check(bool succeeded) const;
  void take_over_permissions() const;

  std::filesystem::path destination_;
};

/// Replaces a file through a temporary one, so that no reader sees it half written.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

/// Where a symbolic link leads, even if nothing is there yet. Any other path stays as it is.
std::filesystem::path link_target(std::filesystem::path path);

/// Refuses a file that is marked read-only, which a rename would replace all the same.
void refuse_read_only(const std::filesystem::path& path);

enum class OutputKind : std::uint8_t { junit, report, svg, pdf, png };

/// Refuses a path that holds anything but askbench's own unedited output of this kind.
void refuse_foreign_output(const std::filesystem::path& path, OutputKind kind);

/// Writes an output of one of those kinds, unless it is refused so. The path may be a pipe.
void write_output(const std::filesystem::path& path, std::string_view bytes);

/// Sixteen random hexadecimal digits, for a name that no other process has.
std::string unique_name();

/// Whether an error says that a file has gone, or been replaced on another node.
bool vanished(const std::system_error& error);

}  // namespace askbench
