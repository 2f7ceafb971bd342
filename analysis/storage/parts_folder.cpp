#include "analysis/storage/parts_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>

#include "analysis/storage/part.hpp"
#include "analysis/storage/results_file.hpp"
#include "sim/error.hpp"
#include "sim/inputs.hpp"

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

std::string digest(const Results& layout) {
  std::string text = fmt::format("{} {}", layout.trials, fmt::join(layout.identities, ""));
  for (const auto* arrays : {&layout.metrics, &layout.details}) {
    for (const Results::Metric& each : *arrays) text += ' ' + each.series.name;
  }
  return fingerprint(text);
}

}  // namespace

PartsFolder::PartsFolder(const Path& results) : name_(results.string()) {
  std::error_code error;
  file_ = fs::weakly_canonical(fs::absolute(results, error), error);
  if (error || !file_.has_filename() ||
      (fs::exists(file_, error) && !fs::is_regular_file(file_, error)))
    throw InputError(fmt::format("\"{}\" cannot hold results: it is not a plain file", name_));
  folder_ = file_.string() + ".parts";
}

bool PartsFolder::has_file() const {
  std::error_code error;
  return fs::file_size(file_, error) > 0 && !error;
}

std::vector<fs::path> PartsFolder::list(std::string_view ending) const {
  std::vector<Path> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    if (entry.path().native().ends_with(ending)) paths.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw std::system_error(error, "cannot read " + folder_.string());
  std::ranges::sort(paths);
  return paths;
}

void PartsFolder::put(const std::string& name, std::string bytes) const {
  seal(bytes);
  // Another run that has just finished may tidy the folder away.
  for (int attempt = 0;; ++attempt) {
    try {
      std::error_code error;
      fs::create_directory(folder_, error);
      if (error) throw std::system_error(error, "cannot write " + name_);
      write_atomically(folder_ / name, bytes);
      return;
    } catch (const std::system_error& error) {
      if (!vanished(error) || attempt == 10) throw;
    }
  }
}

std::optional<std::string> PartsFolder::read(const Path& path) {
  try {
    const File file(path);
    std::string bytes(file.size(), '\0');
    file.read(0, bytes);
    return bytes;
  } catch (const std::system_error& error) {
    if (!vanished(error)) throw;
    return std::nullopt;
  }
}

std::optional<Results> PartsFolder::stored_plan() const {
  const auto bytes = read(folder_ / "plan");
  if (!bytes || !unsealed(*bytes)) return std::nullopt;
  try {
    return read_results(folder_ / "plan");
  } catch (const InputError&) {
    return std::nullopt;  // It has been tidied away since.
  }
}

Results PartsFolder::plan() const {
  if (auto stored = stored_plan()) return *std::move(stored);
  if (fs::exists(folder_ / "plan"))
    throw InputError(
        fmt::format("{} is damaged; `askbench run` writes it anew", (folder_ / "plan").string()));
  if (!has_file())
    throw InputError(
        fmt::format("there are no results at {}, and no run has been aimed there", name_));
  return read_results(name_);
}

void PartsFolder::announce(const Results& layout) const {
  if (const auto stored = stored_plan(); !stored || !same_layout(*stored, layout))
    put("plan", results_skeleton(layout));
}

void PartsFolder::tidy(const Results& layout) const {
  if (!running().empty() || !list(".part").empty()) return;
  std::error_code ignored;
  if (const auto stored = stored_plan(); !stored || same_layout(*stored, layout))
    fs::remove(folder_ / "plan", ignored);
  for (const char* ending : {".tmp", ".running"}) {
    for (const Path& path : list(ending)) fs::remove(path, ignored);
  }
  fs::remove(folder_, ignored);
}

std::string PartsFolder::prefix(const Results& layout, std::size_t shards) {
  return fmt::format("{}-{}-", digest(layout).substr(0, 12), shards);
}

std::string PartsFolder::heartbeat(Shard shard) {
  return fmt::format("{} {} {} {}\n", shard.index, shard.count, getpid(), host_name());
}

std::vector<Shard> PartsFolder::running() const {
  std::vector<Shard> shards;
  for (const Path& path : list(".running")) {
    Shard shard;
    pid_t process = 0;
    std::string host;
    std::istringstream text(read(path).value_or(""));
    std::error_code error;
    const auto touched = fs::last_write_time(path, error);
    if (!(text >> shard.index >> shard.count >> process >> host) || error || shard.count == 0)
      continue;
    const bool dead = host == host_name() && kill(process, 0) != 0 && errno == ESRCH;
    if (!dead && fs::file_time_type::clock::now() - touched < longest_silence)
      shards.push_back(shard);
  }
  return shards;
}

bool same_layout(const Results& first, const Results& second) {
  return first.provenance == second.provenance && first.learners == second.learners &&
         first.tuned == second.tuned && digest(first) == digest(second);
}

}  // namespace askbench
