#pragma once

#include "actors/node.hpp"
#include "tools/launcher/process.hpp"

namespace labelmesh::tools {

/// The command that starts a node. `server_address` is empty until the server has listened.
Process::Command command_for_node(const config::Cluster& cluster, const config::Client& node, const actors::Launch& launch,
                                  const std::string& server_address);

}  // namespace labelmesh::tools
