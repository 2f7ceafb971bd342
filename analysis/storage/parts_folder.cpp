#include "analysis/storage/parts_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "analysis/storage/heartbeat.hpp"
#include "analysis/storage/part.hpp"
#include "analysis/storage/results_file.hpp"
#include "analysis/storage/user_additions.hpp"
#include "sim/error.hpp"
#include "sim/inputs.hpp"

namespace askbench {

namespace fs = std::filesystem;

PartsFolder::PartsFolder(const Path& results) : name_(results.string()) {
  std::error_code error;
  file_ = fs::weakly_canonical(fs::absolute(link_target(results), error), error);
  if (error || !file_.has_filename() ||
      (fs::exists(file_, error) && !fs::is_regular_file(file_, error)))
    throw InputError(fmt::format("\"{}\" cannot hold results: it is not a plain file", name_));
  folder_ = file_.string() + ".parts";
  if (const auto status = fs::status(folder_, error);
      fs::exists(status) && !fs::is_directory(status))
    throw InputError(
        fmt::format("\"{}\" cannot hold results: {} is not a folder", name_, folder_.string()));
}

bool PartsFolder::has_file() const {
  std::error_code error;
  return fs::file_size(file_, error) > 0 && !error;
}

bool PartsFolder::is_unused() const {
  std::error_code error;
  return !fs::exists(file_, error) && !fs::exists(folder_, error);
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
  Results stored = read_results(name_);
  take_notes(stored, name_);
  return stored;
}

bool PartsFolder::has_other_plan(const Results& layout) const {
  const auto stored = stored_plan();
  return stored && layout_digest(*stored) != layout_digest(layout);
}

void PartsFolder::announce(const Results& layout) const {
  const auto stored = stored_plan();
  if (!stored && std::ranges::none_of(list(".part"), is_own) &&
      !read(folder_ / "plan").value_or("\x89HDF").starts_with("\x89HDF")) {
    throw InputError(fmt::format("{} is not askbench's, so it is left alone; choose another file",
                                 (folder_ / "plan").string()));
  }
  if (!stored || !same_layout(*stored, layout)) put("plan", results_skeleton(layout));
}

void PartsFolder::tidy(const Results& layout) const {
  // Listed first, so that the files of a process that starts meanwhile are not among them.
  const std::vector<Path> leftovers = list("");
  if (!running_processes(*this).empty() || !list(".part").empty()) return;
  std::error_code ignored;
  if (const auto stored = stored_plan(); stored && same_layout(*stored, layout))
    fs::remove(folder_ / "plan", ignored);
  for (const Path& path : leftovers) {
    if (is_own(path)) fs::remove(path, ignored);
  }
  remove_if_empty();
}

void PartsFolder::remove_if_empty() const { rmdir(folder_.c_str()); }

bool PartsFolder::is_own(const Path& path) {
  const std::string stem = path.stem().string();
  const std::size_t digits = stem.size() - (stem.find_last_not_of("0123456789abcdef") + 1);
  const Path ending = path.extension();
  return digits == 16 && (ending == ".part" || ending == ".tmp" || ending == ".running");
}

std::string PartsFolder::prefix(const Results& layout, std::size_t shards) {
  return fmt::format("{}-{}-", layout_digest(layout), shards);
}

std::string layout_digest(const Results& layout) {
  std::string text = fmt::format("{} {}", layout.trials, fmt::join(layout.identities, ""));
  for (const auto* arrays : {&layout.metrics, &layout.details}) {
    for (const Results::Metric& each : *arrays) text += ' ' + each.series.name;
  }
  return fingerprint(text).substr(0, 12);
}

bool same_layout(const Results& first, const Results& second) {
  return first.provenance == second.provenance && first.learners == second.learners &&
         first.tuned == second.tuned && layout_digest(first) == layout_digest(second);
}

}  // namespace askbench
