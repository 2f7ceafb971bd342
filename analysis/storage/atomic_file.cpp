#include "analysis/storage/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "sim/error.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int code = errno) {
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} {}", verb, path.string()));
}

}  // namespace

File::File(fs::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("read", path_);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t File::size() const {
  struct stat own{};
  if (fstat(descriptor_, &own) != 0) fail("read", path_);
  return static_cast<std::size_t>(own.st_size);
}

void File::read(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) fail("read", path_, count == 0 ? EIO : errno);
    done += static_cast<std::size_t>(count);
  }
}

bool File::in_place() const {
  struct stat own{};
  struct stat named{};
  return fstat(descriptor_, &own) == 0 && stat(path_.c_str(), &named) == 0 &&
         own.st_ino == named.st_ino;
}

TemporaryFile::TemporaryFile(const fs::path& stem, fs::path destination)
    : File(stem.string() + unique_name() + ".tmp", -1), destination_(std::move(destination)) {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check(descriptor_ >= 0);
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

void TemporaryFile::check(bool succeeded) const {
  if (!succeeded) fail("write", destination_);
}

void TemporaryFile::reserve(std::size_t bytes) const {
  if (const int code = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes)); code != 0)
    fail("write", destination_, code);
}

void TemporaryFile::write(std::size_t offset, std::span<const char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    check(count > 0);
    done += static_cast<std::size_t>(count);
  }
}

void TemporaryFile::sync() const { check(fsync(descriptor_) == 0); }

void TemporaryFile::take_over_permissions() const {
  struct stat old{};
  if (stat(destination_.c_str(), &old) != 0) return;
  // Each step may be denied, by a lack of privilege or by the file system, and that loses no data.
  if (fchown(descriptor_, old.st_uid, old.st_gid) != 0)
    std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
  constexpr std::size_t most_bytes = std::size_t{1} << 16U;  // For both, in xattr(7).
  std::string names(most_bytes, '\0');
  std::string value(most_bytes, '\0');
  const ssize_t listed = listxattr(destination_.c_str(), names.data(), names.size());
  for (std::size_t at = 0; std::cmp_less(at, listed); at += std::strlen(&names[at]) + 1) {
    const ssize_t size = getxattr(destination_.c_str(), &names[at], value.data(), value.size());
    if (size >= 0)
      fsetxattr(descriptor_, &names[at], value.data(), static_cast<std::size_t>(size), 0);
  }
  fchmod(descriptor_, old.st_mode & ALLPERMS);
}

void TemporaryFile::commit() const {
  take_over_permissions();
  check(rename(path_.c_str(), destination_.c_str()) == 0);
  // Makes the new name durable too, on the file systems that can sync a folder.
  const int folder = open(fs::absolute(destination_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  const TemporaryFile file(path.parent_path() / ".askbench-", path);
  file.write(0, bytes);
  file.sync();
  file.commit();
}

fs::path link_target(fs::path path) {
  std::error_code absent;
  for (int links = 0; fs::is_symlink(path, absent); ++links) {
    if (links == 40)
      throw InputError(fmt::format("the symbolic link {} leads to itself", path.string()));
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void refuse_read_only(const fs::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return;
  // The mode is read as well, because root has access whatever it says.
  if ((file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(path.c_str(), W_OK) != 0)
    throw InputError(fmt::format("{} is read-only; choose another file", path.string()));
}

std::string unique_name() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

bool vanished(const std::system_error& error) {
  return error.code().value() == ENOENT || error.code().value() == ESTALE;
}

}  // namespace askbench
