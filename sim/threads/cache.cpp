#include "sim/threads/cache.hpp"

#include <oneapi/tbb/collaborative_call_once.h>

namespace askbench {

struct Cache::Entry {
  tbb::collaborative_once_flag built;
  std::shared_ptr<const void> content;
};

const void* Cache::find_or_build(const Key& key,
                                 const std::function<std::shared_ptr<const void>()>& build) const {
  Entry* entry = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    auto& slot = entries_[key];
    if (!slot) slot = std::make_shared<Entry>();
    entry = slot.get();
  }
  tbb::collaborative_call_once(entry->built, [&] { entry->content = build(); });
  return entry->content.get();
}

}  // namespace askbench
