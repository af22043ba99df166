#pragma once

#include "actors/node.hpp"
#include "actors/transport/network.hpp"
#include "messages/interfaces.hpp"

namespace labelmesh::actors {

struct Child {
  std::string name;
  std::function<caf::actor(std::int64_t restarts)> spawn;
};

/// Starts a node's actors in order, and restarts one that fails, one for one. When one fails too often, the node ends
/// with the status `gave_up`, and restarting is up to the launcher.
messages::SupervisorActor spawn_supervisor(Node& node, Network& network, std::vector<Child> children);

/// The exit status of a node that asks to be started again (EX_TEMPFAIL).
inline constexpr int gave_up = 75;

}  // namespace labelmesh::actors
