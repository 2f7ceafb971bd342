#include "sim/inputs.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

namespace askbench {

std::string fingerprint(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Bytes map_file(const Value& path) {
  namespace ipc = boost::interprocess;
  const auto refuse = [&](std::string_view cause) {
    path.refuse(fmt::format("cannot read {}: {}", path.path().string(), cause));
  };
  std::error_code error;
  const auto size = std::filesystem::file_size(path.path(), error);
  if (error) refuse(error.message());
  if (size == 0) return {};
  std::shared_ptr<ipc::mapped_region> region;
  try {
    const ipc::file_mapping file(path.path().c_str(), ipc::read_only);
    region = std::make_shared<ipc::mapped_region>(file, ipc::read_only);
  } catch (const ipc::interprocess_exception& failure) {
    refuse(failure.what());
  }
  return {{static_cast<const char*>(region->get_address()), region->get_size()}, region};
}

const Bytes& Inputs::file(const Value& path) const {
  return cache_.get(path.path().string(), [&] { return map_file(path); });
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
  return cache_.get(path.path().string(), [&] { return fingerprint(file(path).view); });
}

}  // namespace askbench
