#include "analysis/storage/journal.hpp"

#include <fmt/core.h>

#include <utility>

#include "analysis/storage/atomic_file.hpp"
#include "analysis/storage/heartbeat.hpp"
#include "analysis/storage/part.hpp"

namespace askbench {
namespace {

constexpr std::size_t full_part = std::size_t{16} << 20U;
/// A slow run would leave a small part every two seconds, so this many are gathered into one.
constexpr std::size_t most_small_parts = 128;

std::string header_of(const Results& layout) {
  std::vector<std::string> names;
  for (const auto* arrays : {&layout.metrics, &layout.details}) {
    for (const Results::Metric& each : *arrays) names.push_back(each.series.name);
  }
  return part_header(names);
}

}  // namespace

Journal::Journal(const PartsFolder& parts, const Results& layout, Shard shard)
    : parts_(parts),
      layout_(layout),
      prefix_(fmt::format("{}{}-", PartsFolder::prefix(layout, shard.count), shard.index)),
      header_(header_of(layout)),
      timer_(every_two_seconds([this] {
        try {
          commit();
        } catch (...) {  // NOLINT(bugprone-empty-catch): the run's next call throws it again.
        }
      })) {}

void Journal::add(const Cell& cell, const Outcome& outcome, std::size_t steps, double seconds) {
  std::unique_lock lock(adding_);
  if (failure_) std::rethrow_exception(failure_);
  append_record(records_, layout_.identities[layout_.group(cell)], cell.trial, outcome, steps,
                seconds);
  if (records_.size() < full_part) return;
  lock.unlock();
  commit();
}

void Journal::commit() {
  const std::scoped_lock writing(writing_);
  std::unique_lock lock(adding_);
  if (failure_) std::rethrow_exception(failure_);
  const std::string records = std::exchange(records_, {});
  lock.unlock();
  if (records.empty()) return;
  try {
    if (records.size() >= full_part) {
      put(records);
      return;
    }
    small_records_ += records;
    if (small_parts_.size() < most_small_parts && small_records_.size() < full_part) {
      small_parts_.push_back(put(records));
      return;
    }
    put(std::exchange(small_records_, {}));
    for (const std::string& name : std::exchange(small_parts_, {}))
      std::filesystem::remove(parts_.folder() / name);
  } catch (...) {
    lock.lock();
    failure_ = std::current_exception();
    throw;
  }
}

std::string Journal::put(const std::string& records) const {
  std::string name = prefix_ + unique_name() + ".part";
  std::string bytes;
  bytes.reserve(header_.size() + records.size() + 64);
  parts_.put(name, std::move(bytes.append(header_).append(records)));
  return name;
}

}  // namespace askbench
