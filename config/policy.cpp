#include "config/policy.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/ranges.h>

#include "config/error.hpp"

namespace labelmesh::config {
namespace {

void read_policy(Section& section, Policy& policy) {
  section.integer("min_group", policy.min_group, 1, max_min_group);
  section.texts("private_columns", policy.private_columns);
  section.texts("jobs", policy.jobs);
  section.texts("participants", policy.participants.emplace());
  if (!section.has("participants")) policy.participants.reset();
  section.flag("approve_releases", policy.approve_releases);
  // A save that has failed must not allow everything.
  if (section.keys().empty())
    throw InputError("{} sets nothing; restore it, or remove it to have no policy", policy.file.string());
  const Policy open;
  for (const std::string& job : policy.jobs)
    if (std::ranges::count(open.jobs, job) == 0)
      section.refuse("jobs",
                     fmt::format(R"(names {}; use some of "{}")", toml_string(job), fmt::join(open.jobs, R"(", ")")));
}

}  // namespace

std::vector<std::filesystem::path> policy_files(const Cluster& cluster, const std::string& site) {
  const char* stated = std::getenv("LABELMESH_POLICIES");
  const std::string name = site + ".policy.toml";
  return {std::filesystem::path(stated ? stated : "/etc/labelmesh") / name, cluster.file.parent_path() / name};
}

Policy load_policy(const Cluster& cluster, const std::string& site) {
  for (const std::filesystem::path& file : policy_files(cluster, site)) {
    // A policy that is there but out of reach must not count as none.
    std::error_code shown_by_reading;
    if (symlink_status(file, shown_by_reading).type() == std::filesystem::file_type::not_found) continue;
    Policy policy{file};
    Section::parse(read_settings_file(file, "a site's policy"), file, [&](Section& top) { read_policy(top, policy); });
    return policy;
  }
  return {};
}

}  // namespace labelmesh::config
