#include "analysis/storage/merge.hpp"

#include <fmt/core.h>

#include <random>
#include <thread>

#include "analysis/storage/results_file.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;

void remove_all(std::span<const fs::path> paths) {
  std::error_code ignored;
  for (const fs::path& path : paths) fs::remove(path, ignored);
}

/// Two merges must not both build on one old file, or the second would drop what the first added;
/// and locks may be refused. So a merge makes its draft before it opens the file. Before it renames
/// the draft, it removes every other, and then checks that the file is still the one that it read.
/// Of two that overlap, one then finds the file changed or its own draft gone, and starts again.
std::optional<Results> try_merge(const PartsFolder& parts, const Results& layout, bool overwrite,
                                 const Notify& notify) {
  fs::create_directory(parts.folder());
  const TemporaryFile draft(parts.folder() / ".merge-", parts.file());
  std::optional<File> old;
  if (fs::exists(parts.file())) old.emplace(parts.file());
  StoredInventory found = take_inventory(parts, layout);
  if (!found.up_to_date) refuse_protected(parts);
  if (!overwrite) found.refuse_loss(found.lost_from_file, parts);
  discard_damaged(found, notify);
  try {
    if (!found.up_to_date) write_results(with_notes(std::move(found.results), found.notes), draft);
  } catch (const std::runtime_error&) {
    if (draft.in_place()) throw;
    return std::nullopt;
  }
  std::vector<fs::path> rivals = parts.list(".tmp");
  std::erase_if(rivals, [&](const fs::path& path) {
    return path == draft.path() || !path.filename().string().starts_with(".merge-");
  });
  remove_all(rivals);
  if (old ? !old->in_place() : fs::exists(parts.file())) return std::nullopt;
  if (!found.up_to_date) draft.commit();
  Results merged = read_results(parts.file());
  remove_all(found.absorbed);
  if (overwrite) remove_all(found.foreign);
  if (!overwrite && found.lost_from_parts > 0)
    notify(fmt::format("{} also holds {} results of another scenario, which are left there.",
                       parts.folder().string(), found.lost_from_parts));
  return merged;
}

}  // namespace

void discard_damaged(const StoredInventory& found, const Notify& notify) {
  for (const fs::path& path : found.damaged)
    notify(fmt::format("{} fails its checksum, so its trials count as missing.", path.string()));
  remove_all(found.damaged);
}

Results merge(const PartsFolder& parts, const Results& layout, bool overwrite,
              const Notify& notify) {
  for (unsigned attempt = 1; attempt <= 50; ++attempt) {
    try {
      if (auto merged = try_merge(parts, layout, overwrite, notify)) {
        parts.tidy(layout);
        return *std::move(merged);
      }
    } catch (const std::system_error& error) {
      if (!vanished(error)) throw;
    } catch (const InputError&) {
      parts.remove_if_empty();
      throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device{}() % (20 * attempt)));
  }
  throw std::runtime_error(
      fmt::format("cannot write {}: other runs keep changing it; `askbench merge` can finish later",
                  parts.name()));
}

}  // namespace askbench
