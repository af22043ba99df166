#pragma once

#include "actors/node.hpp"
#include "actors/transport/network.hpp"
#include "messages/interfaces.hpp"

namespace labelmesh::actors {

/// Spawns a site or a worker, which dials the server, and dials again whenever it loses it.
messages::ClientActor spawn_client(Node& node, Network& network, std::int64_t restarts);

/// Spawns the worker inside the server's process, which asks `find_server` instead of dialling.
messages::ClientActor spawn_own_worker(Node& node, Network& network,
                                       std::function<messages::ServerActor()> find_server);

}  // namespace labelmesh::actors
