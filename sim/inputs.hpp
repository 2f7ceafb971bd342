#pragma once

#include <any>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/settings/value.hpp"
#include "sim/threads/cache.hpp"

namespace askbench {

/// Read-only bytes, with whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

/// A 128-bit hash, in hexadecimal.
std::string fingerprint(std::string_view bytes);

/// Maps the file that `path` names. A file that cannot be read is refused at that value.
Bytes map_file(const Value& path);

/// The files that a scenario reads and what is derived from them, shared by all its sweep points.
class Inputs {
 public:
  const Bytes& file(const Value& path) const;
  const std::string& fingerprint_of(const Value& path) const;
  /// Makes a path stand for data that is in memory, in a form that the readers know.
  void lend(const std::string& path, const std::string& hash, std::any content);
  /// Null if the path is a file's.
  const std::any* lent(const Value& path) const;
  const Cache& derived() const { return cache_; }

 private:
  std::map<std::string, std::any> lent_;
  Cache cache_;
};

}  // namespace askbench
