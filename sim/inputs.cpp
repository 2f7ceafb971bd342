#include "sim/inputs.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <mutex>

#include "sim/file_bytes.hpp"

namespace askbench {
namespace {

/// The files that have been read through one `Inputs`.
struct FilesRead {
  mutable std::mutex mutex;
  mutable std::vector<Bytes> files;
};

const FilesRead& files_read(const Inputs& inputs) {
  return inputs.derived().get("", [] { return FilesRead{}; });
}

}  // namespace

std::string fingerprint(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

const Bytes& Inputs::file(const Value& path) const {
  return cache_.get(path.path().string(), [&] {
    const Bytes bytes = map_file(path);
    const FilesRead& read = files_read(*this);
    const std::scoped_lock lock(read.mutex);
    return read.files.emplace_back(bytes);
  });
}

void refuse_if_changed(const Inputs& inputs) {
  if (!any_file_is_mapped()) return;  // Short trials on many threads would contend for the locks.
  const FilesRead& read = files_read(inputs);
  std::unique_lock lock(read.mutex);
  const std::vector<Bytes> files = read.files;
  lock.unlock();
  for (const Bytes& file : files) refuse_if_changed(file);
}

void Inputs::lend(const std::string& path, const std::string& hash, std::any content) {
  lent_[path] = std::move(content);
  cache_.get(path, [&] { return hash; });
  cache_.get(path, [] { return Bytes{}; });
}

const std::any* Inputs::lent(const Value& path) const {
  const auto found = lent_.find(path.path().string());
  return found == lent_.end() ? nullptr : &found->second;
}

const std::string& Inputs::fingerprint_of(const Value& path) const {
  return cache_.get(path.path().string(), [&] {
    std::string hash = fingerprint(file(path).view);
    refuse_if_changed(file(path));
    return hash;
  });
}

}  // namespace askbench
