#include "io/resource_limits.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include <sys/resource.h>
#include <unistd.h>

#include "math/core_limit.hpp"

namespace labelmesh::io {
namespace {

struct CgroupMount {
  std::filesystem::path group;  ///< the one that the folder shows; in a container, that is not the topmost
  std::filesystem::path folder;
  std::string options;  ///< in v1 they name the controllers; empty in v2
};

/// mountinfo writes a space or a backslash as a backslash and three octal digits.
std::string without_octal_escapes(std::string text) {
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at)
    text.replace(at, 4, 1, char(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

std::vector<CgroupMount> cgroup_mounts(const std::filesystem::path& mountinfo) {
  std::vector<CgroupMount> mounts;
  std::ifstream lines(mountinfo);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    if (fields.size() < 10) continue;
    if (const std::string& type = fields[fields.size() - 3]; type == "cgroup" || type == "cgroup2")
      mounts.push_back(
          {without_octal_escapes(fields[3]), without_octal_escapes(fields[4]), type == "cgroup" ? fields.back() : ""});
  }
  return mounts;
}

/// Each file is absent from the groups of the other version and of other controllers. No limit is "max" or -1.
void tighten(CgroupLimits& limits, const std::filesystem::path& group) {
  double bytes = 0;
  if (std::ifstream(group / "memory.max") >> bytes) limits.memory = std::min(limits.memory, bytes);
  // In v1, this figure also covers the groups above that a container cannot see.
  std::ifstream statistics(group / "memory.stat");
  for (std::string name; statistics >> name >> bytes;)
    if (name == "hierarchical_memory_limit") limits.memory = std::min(limits.memory, bytes);
  if (std::ifstream(group / "memory.limit_in_bytes") >> bytes) limits.memory = std::min(limits.memory, bytes);

  double quota = 0;
  double period = 0;
  const bool stated =
      std::ifstream(group / "cpu.max") >> quota >> period ||
      (std::ifstream(group / "cpu.cfs_quota_us") >> quota && std::ifstream(group / "cpu.cfs_period_us") >> period);
  if (stated && quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

}  // namespace

CgroupLimits cgroup_limits(const std::filesystem::path& process) {
  CgroupLimits limits;
  const auto mounts = cgroup_mounts(process / "mountinfo");
  std::ifstream lines(process / "cgroup");
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);)
    for (const CgroupMount& mount : mounts) {
      if (("," + mount.options + ",").find("," + controllers + ",") == std::string::npos) continue;
      const auto below = std::filesystem::path(group).lexically_relative(mount.group);
      if (below.empty() || *below.begin() == "..") continue;
      auto folder = mount.folder;
      tighten(limits, folder);
      for (const auto& name : below)
        if (name != ".") tighten(limits, folder /= name);
    }
  return limits;
}

double usable_memory() {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, double(limit.rlim_cur));
  return std::min(bytes, cgroup_limits().memory);
}

void respect_cpu_quota() {
  // Rounded up, so that all of the quota can be used.
  if (const double cores = std::ceil(cgroup_limits().cores); cores < INT16_MAX) math::limit_cores(int(cores));
}

}  // namespace labelmesh::io
