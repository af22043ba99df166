#pragma once

#include <filesystem>
#include <limits>

namespace labelmesh::io {

/// Infinite where there is no limit.
struct CgroupLimits {
  double memory = std::numeric_limits<double>::infinity();  ///< bytes
  double cores = std::numeric_limits<double>::infinity();   ///< seconds of CPU a second
};

/// The tightest limits on a process's control groups and on all those above them, in cgroup v1 and v2.
/// `process` is its folder under /proc.
CgroupLimits cgroup_limits(const std::filesystem::path& process = "/proc/self");

/// The bytes that this process can have: the host's memory, or a lower limit on its control group or address space.
double usable_memory();

/// Keeps this process's parallel loops within the CPU quota of its control group.
void respect_cpu_quota();

}  // namespace labelmesh::io
