#pragma once

#include "config/cluster.hpp"

namespace labelmesh::config {

/// What a site allows, whatever its cluster file and its kit say. The member initialisers allow everything.
struct Policy {
  std::filesystem::path file;  ///< empty if the site has none
  std::int64_t min_group = 1;
  std::vector<std::string> private_columns;  ///< as its own file names them
  std::vector<std::string> jobs{"check", "plan", "run", "train"};
  std::optional<std::vector<std::string>> participants;  ///< the other sites and the workers
  bool approve_releases = false;
};

/// The places where a site's policy may lie, of which the first that exists counts. No cluster file can change them.
std::vector<std::filesystem::path> policy_files(const Cluster& cluster, const std::string& site);

/// Throws an InputError that names the line at fault.
Policy load_policy(const Cluster& cluster, const std::string& site);

}  // namespace labelmesh::config
