#pragma once

#include "tools/commands/commands.hpp"

namespace labelmesh::tools {

/// The arguments CLUSTER and NAME of a command for one site's own people.
struct SiteOptions {
  std::filesystem::path file;
  std::string name;

  void add_to(CLI::App& command) {
    add_cluster_file(command, file);
    command.add_option("NAME", name, "The site")->required()->type_name("");
  }

  const config::Client& site_in(const config::Cluster& cluster) const {
    const config::Client& client = cluster.client(name);
    if (!client.is_site()) throw InputError("{} has no data, so it releases nothing; name a site", client.name);
    return client;
  }
};

}  // namespace labelmesh::tools
