#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>
#include <utility>

namespace askbench {

/// Things that are costly to derive, built on first use and then shared read-only. Threads that
/// ask for one under construction help with its parallel loops.
class Cache {
 public:
  /// What `build()` returns, built once for each type and key. The key must name every input.
  template <class Build, class T = std::invoke_result_t<Build>>
  const T& get(const std::string& key, const Build& build) const {
    const auto erased = [&] { return std::shared_ptr<const void>(new T(build())); };
    return *static_cast<const T*>(find_or_build({typeid(T), key}, erased));
  }

 private:
  using Key = std::pair<std::type_index, std::string>;
  struct Entry;

  const void* find_or_build(const Key& key,
                            const std::function<std::shared_ptr<const void>()>& build) const;

  mutable std::mutex mutex_;
  mutable std::map<Key, std::shared_ptr<Entry>> entries_;
};

}  // namespace askbench
