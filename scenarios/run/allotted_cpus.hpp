#pragma once

#include <cstddef>
#include <string>

namespace askbench {

/// How many threads this process should use: the CPUs that Slurm has allotted to it, or else those
/// that it may run on, but no more than its CPU quota.
std::size_t allotted_cpus();

/// The tightest CPU quota of this process's control group and those above it, as a container sets
/// it, rounded up to whole CPUs; 0 if there is none. /proc and /sys are read under `root`.
std::size_t cpu_quota(const std::string& root = "");

}  // namespace askbench
