#include "scenarios/run/allotted_cpus.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "sim/threads/parallel.hpp"

namespace askbench {
namespace {

/// The lesser of two limits, where 0 is none.
std::size_t tighter_limit(std::size_t first, std::size_t second) {
  return first == 0 || second == 0 ? first + second : std::min(first, second);
}

/// A group may use `quota` microseconds of CPU time in each `period`. Without a quota, version 2 of
/// control groups says "max" and version 1 says -1.
std::size_t quota_of_group(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota + period - 1) / period) : 0;
}

std::size_t slurm_cpus() {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return std::strtoul(value, nullptr, 10);
  }
  return 0;
}

}  // namespace

std::size_t cpu_quota(const std::string& root) {
  std::size_t tightest = 0;
  std::ifstream lines(root + "/proc/self/cgroup");
  // Each line is "ID:CONTROLLERS:GROUP"; that of version 2 names no controller.
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // A container may see only its own group, at the top, under a name that it is not told.
    const std::string top = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (;; group.resize(group.rfind('/'))) {
      tightest = tighter_limit(tightest, quota_of_group(top + group));
      if (group.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

std::size_t allotted_cpus() {
  std::size_t cpus = slurm_cpus();
  if (cpus == 0) with_threads(0, [&] { cpus = thread_count(); });
  return tighter_limit(cpus, cpu_quota());
}

}  // namespace askbench
