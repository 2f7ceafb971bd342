#include "analysis/storage/heartbeat.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <random>
#include <sstream>

#include "analysis/storage/atomic_file.hpp"
#include "sim/error.hpp"

namespace askbench {
namespace {

namespace fs = std::filesystem;

/// A heartbeat older than this is a dead process's. It allows for clocks that differ between nodes.
constexpr std::chrono::seconds longest_silence{60};

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::optional<RunningProcess> process_behind(const fs::path& heartbeat) {
  std::istringstream text(PartsFolder::read(heartbeat).value_or(""));
  std::error_code error;
  const auto touched = fs::last_write_time(heartbeat, error);
  RunningProcess process;
  if (!(text >> process.shard.index >> process.shard.count >> process.id >> process.host) ||
      error || process.shard.count == 0)
    return std::nullopt;
  const bool dead = process.host == host_name() && kill(process.id, 0) != 0 && errno == ESRCH;
  if (dead || fs::file_time_type::clock::now() - touched >= longest_silence) return std::nullopt;
  // Version 0.1 wrote neither word, and only once it played.
  process.playing = text.view().find("\nclaiming\n") == std::string::npos ||
                    text.view().find("\nplaying\n") != std::string::npos;
  return process;
}

/// Whether a rival is still deciding; one that plays is refused. A heartbeat's name starts with the
/// digest of its layout, so the shards of one run need not read each other's.
bool has_undecided_rival(const PartsFolder& parts, const std::string& digest) {
  bool undecided = false;
  for (const fs::path& path : parts.list(".running")) {
    if (path.filename().native().starts_with(digest)) continue;
    const auto rival = process_behind(path);
    if (rival && rival->playing) {
      throw InputError(fmt::format(
          "process {} on {} is playing other trials into {}; wait for it, or choose another file",
          rival->id, rival->host, parts.name()));
    }
    undecided = undecided || rival;
  }
  return undecided;
}

}  // namespace

std::vector<RunningProcess> running_processes(const PartsFolder& parts) {
  std::vector<RunningProcess> processes;
  for (const fs::path& path : parts.list(".running")) {
    if (auto process = process_behind(path)) processes.push_back(*std::move(process));
  }
  return processes;
}

void refuse_rivals(const PartsFolder& parts, const Results& layout) {
  has_undecided_rival(parts, layout_digest(layout));
}

// Locks may be refused, so each process shows itself first and then looks for others. Of two rivals
// at least one sees the other, and steps back for a random while.
Heartbeat::Heartbeat(const PartsFolder& parts, const Results& layout, Shard shard) : parts_(parts) {
  const std::string digest = layout_digest(layout);
  const std::string name = fmt::format("{}-{}.running", digest, unique_name());
  path_ = parts.folder() / name;
  try {
    for (unsigned longest_pause = 10;; longest_pause = std::min(2 * longest_pause, 2000U)) {
      parts.put(name, fmt::format("{} {} {} {}\nclaiming\n", shard.index, shard.count, getpid(),
                                  host_name()));
      if (!has_undecided_rival(parts, digest)) break;
      fs::remove(path_);
      std::this_thread::sleep_for(
          std::chrono::milliseconds(std::random_device{}() % longest_pause));
    }
  } catch (...) {
    stop();
    throw;
  }
  timer_ = every_two_seconds([this] { append("."); });
}

void Heartbeat::start_playing() { append("\nplaying\n"); }

void Heartbeat::append(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (!stopped_) std::ofstream(path_, std::ios::app) << text;
}

void Heartbeat::stop() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(stopped_, true)) return;
  std::error_code ignored;
  fs::remove(path_, ignored);
  parts_.remove_if_empty();
}

std::jthread every_two_seconds(std::function<void()> tick) {
  return std::jthread([tick = std::move(tick)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (
        !pause.wait_for(lock, stop, std::chrono::seconds(2), [&] { return stop.stop_requested(); }))
      tick();
  });
}

}  // namespace askbench
