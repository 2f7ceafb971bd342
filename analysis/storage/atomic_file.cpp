#include "analysis/storage/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "analysis/storage/results_file.hpp"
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

void TemporaryFile::commit() const {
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

void write_output(const fs::path& path, std::string_view bytes) {
  if (looks_like_results(path))
    throw InputError(fmt::format("{} holds results; choose another file", path.string()));
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  if (!file) fail("write", path);
}

std::string unique_name() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

bool vanished(const std::system_error& error) {
  return error.code().value() == ENOENT || error.code().value() == ESTALE;
}

}  // namespace askbench
