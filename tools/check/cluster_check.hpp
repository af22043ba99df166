#pragma once

#include "config/cluster.hpp"

/// Each of these prints its findings, and returns the exit status.
namespace labelmesh::tools {

/// The file, the kits, the hosts, all sites' data, and the memory.
int check_cluster(const config::Cluster& cluster);

/// A node that is started by hand, on its own host: its kit, its data, and its way to the server.
int check_node(const config::Cluster& cluster, const std::string& name);

}  // namespace labelmesh::tools
