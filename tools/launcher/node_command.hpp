#pragma once

#include "actors/node.hpp"
#include "tools/launcher/process.hpp"

namespace labelmesh::tools {

/// The command that starts a node. The server is to listen on `listen`.
Process::Command command_for_node(const config::Cluster& cluster, const config::Client& node,
                                  const actors::Launch& launch, const config::Address& listen);

}  // namespace labelmesh::tools
