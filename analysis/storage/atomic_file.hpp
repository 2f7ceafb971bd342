#pragma once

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
  void commit() const;

 private:
  void check(bool succeeded) const;

  std::filesystem::path destination_;
};

/// Replaces a file by those three steps.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

/// Writes a file that the user has named, and that can be made again. It may be a device or a pipe.
/// A results file is never written over.
void write_output(const std::filesystem::path& path, std::string_view bytes);

/// Sixteen random hexadecimal digits, for a name that no other process has.
std::string unique_name();

/// Whether an error says that a file has gone, or been replaced on another node.
bool vanished(const std::system_error& error);

}  // namespace askbench
