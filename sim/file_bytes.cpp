#include "sim/file_bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>

#include "sim/error.hpp"
#include "sim/math/buffer.hpp"

namespace askbench {
namespace {

[[noreturn]] void throw_last_error() { throw std::system_error(errno, std::generic_category()); }

/// A file that is open for reading, and what it was like when it was opened.
class OpenFile {
 public:
  explicit OpenFile(const std::filesystem::path& path)
      : name_(path.string()), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw_last_error();
    if (ask_status(opened_)) return;
    close(descriptor_);
    throw_last_error();
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::size_t size() const { return opened_.stx_size; }

  /// Linux sets a file's times before it changes the content. Deleting the file, or renaming
  /// another over it, sets only the time of status change and leaves this content as it was.
  bool changed() const {
    const auto differ = [](const statx_timestamp& a, const statx_timestamp& b) {
      return a.tv_sec != b.tv_sec || a.tv_nsec != b.tv_nsec;
    };
    struct statx now{};
    return !ask_status(now) || now.stx_size != opened_.stx_size ||
           differ(now.stx_mtime, opened_.stx_mtime) ||
           (differ(now.stx_ctime, opened_.stx_ctime) && now.stx_nlink == opened_.stx_nlink);
  }

  /// Whether the content could change while the times stay. A write through a shared mapping, such
  /// as numpy.memmap, sets no time on tmpfs, nor anywhere if its page is already dirty.
  bool can_change_unnoticed() const {
    struct statfs system{};
    if (fstatfs(descriptor_, &system) != 0 || system.f_type == TMPFS_MAGIC) return true;
    // A read lease is denied while anyone has the file open for writing. NFS denies it for other
    // reasons too. A writer who comes just now causes a signal, so choose one that is ignored.
    if (system.f_type == NFS_SUPER_MAGIC || fcntl(descriptor_, F_SETSIG, SIGURG) != 0) return false;
    if (fcntl(descriptor_, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
    return fcntl(descriptor_, F_SETLEASE, F_UNLCK) != 0;
  }

  [[noreturn]] void refuse_change() const {
    throw InputError(
        fmt::format("{} was changed or moved while it was in use. Nothing that was computed after "
                    "the change has been kept; run again once the file is in its final form",
                    name_));
  }

 private:
  /// Asks the server of a network file system, which may know more than this machine's cache.
  bool ask_status(struct statx& status) const {
    return statx(descriptor_, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS,
                 &status) == 0;
  }

  std::string name_;
  int descriptor_;
  struct statx opened_{};
};

Bytes copy_of(const OpenFile& file) {
  const auto copy = std::make_shared<Buffer<char>>(file.size());
  for (std::span<char> rest = copy->span(); !rest.empty();) {
    const ssize_t got = read(file.descriptor(), rest.data(), rest.size());
    if (got == 0) file.refuse_change();
    if (got < 0 && errno != EINTR) throw_last_error();
    if (got > 0) rest = rest.subspan(static_cast<std::size_t>(got));
  }
  if (file.changed()) file.refuse_change();
  return {{copy->span().data(), file.size()}, copy};
}

/// Where a file is mapped, in a form that a signal handler can read.
struct MappedRange {
  std::atomic<char*> start;
  std::atomic<std::size_t> size;
  std::atomic<bool> lost;
};

std::array<MappedRange, 256> mapped_ranges;
std::atomic<std::size_t> mapped_count;
std::mutex mapped_ranges_mutex;  ///< Held while a free range is taken.
struct sigaction earlier_bus_action;

/// Reading a mapped page that its file no longer has raises SIGBUS. This puts zeros in place of the
/// file, so that the reader goes on to the next call of `refuse_if_changed`.
void survive_truncation(int signal, siginfo_t* about, void* /*context*/) {
  const bool fault = about->si_code > 0;  // Otherwise a process sent it.
  for (MappedRange& range : mapped_ranges) {
    char* const start = range.start;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(about->si_addr) - reinterpret_cast<std::uintptr_t>(start);
    if (!fault || start == nullptr || offset >= range.size) continue;
    range.lost = true;
    if (mmap(start, range.size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == start)
      return;
  }
  sigaction(signal, &earlier_bus_action, nullptr);
  if (!fault) raise(signal);  // A fault comes again by itself.
}

void handle_bus_errors() {
  struct sigaction action{};
  action.sa_sigaction = survive_truncation;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, &earlier_bus_action);
}

/// The deleter of a mapping. Through it, the owner of some Bytes leads back to their file.
struct Unmapper {
  std::shared_ptr<const OpenFile> file;
  MappedRange* range;

  void operator()(void* start) const {
    range->start = nullptr;
    munmap(start, file->size());
    --mapped_count;
  }
};

/// Nothing if the file cannot be mapped, or too many are.
std::optional<Bytes> mapping_of(const std::shared_ptr<const OpenFile>& file) {
  static std::once_flag handled;
  std::call_once(handled, handle_bus_errors);
  const std::scoped_lock lock(mapped_ranges_mutex);
  const auto range = std::ranges::find_if(
      mapped_ranges, [](const MappedRange& each) { return each.start == nullptr; });
  if (range == mapped_ranges.end()) return std::nullopt;
  void* const start = mmap(nullptr, file->size(), PROT_READ, MAP_SHARED, file->descriptor(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  range->size = file->size();
  range->lost = false;
  range->start = static_cast<char*>(start);
  ++mapped_count;
  return Bytes{{range->start, file->size()}, std::shared_ptr<void>(start, Unmapper{file, &*range})};
}

}  // namespace

Bytes map_file(const Value& path) {
  const auto unreadable = [&](const std::string& cause) {
    return fmt::format("cannot read {}: {}", path.path().string(), cause);
  };
  try {
    if (std::filesystem::file_size(path.path()) == 0) return {};  // It throws for a folder or pipe.
    const auto file = std::make_shared<const OpenFile>(path.path());
    if (file->size() > most_copied_bytes && !file->can_change_unnoticed()) {
      if (std::optional<Bytes> mapped = mapping_of(file)) return *std::move(mapped);
    }
    return copy_of(*file);
  } catch (const std::system_error& error) {
    path.refuse(unreadable(error.code().message()));
  } catch (const std::bad_alloc&) {
    path.refuse(unreadable("there is not enough memory for it"));
  }
}

void refuse_if_changed(const Bytes& file) {
  const Unmapper* mapping = std::get_deleter<Unmapper>(file.owner);
  if (mapping == nullptr) return;
  if (mapping->file->changed()) mapping->range->lost = true;
  if (mapping->range->lost) mapping->file->refuse_change();
}

bool any_file_is_mapped() { return mapped_count > 0; }

}  // namespace askbench
