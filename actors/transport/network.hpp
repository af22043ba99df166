#pragma once

#include <caf/actor.hpp>
#include <caf/actor_addr.hpp>

#include "actors/transport/tls.hpp"

namespace labelmesh::actors {

/// Where a node listens.
struct Endpoint {
  config::Address address;
  std::string local_name;  ///< of its Unix socket; empty for none
};

/// The endpoint at which nodes and consoles find the server. On its own host they need no port.
Endpoint server_endpoint(const config::Cluster& cluster, const io::Kit& kit);

/// A process's actor system, and its authenticated connections through the middleman. Any thread may use it.
class Network {
 public:
  /// Sends a heartbeat on each connection at the given interval. So many actors can run at once.
  Network(const io::Kit& kit, Seconds heartbeat, int threads = 1);
  ~Network();

  caf::actor_system& system();
  const io::Identity& identity() const;

  /// Lets other nodes send to this actor. What they send to any other is dropped.
  void expose(caf::actor_id actor);

  /// Admits callers, and hands each the actor that `host` gives for it. Returns the TCP port.
  std::uint16_t listen(const Endpoint& endpoint, Admission admission,
                       std::function<caf::actor(const io::Identity&)> host);

  /// Connects to the holder of this role and name, and returns its actor. It blocks, so it must not run in an actor.
  /// Throws Unreachable or Refused.
  caf::actor dial(const Endpoint& endpoint, io::Role role, const std::string& name, Seconds timeout);

  /// Who runs this actor, as its certificate says; nothing if its connection has ended.
  std::optional<io::Identity> peer(const caf::actor_addr& actor) const;

  /// How long nothing has come from this actor's node.
  Seconds silence(const caf::actor_addr& actor) const;

  /// Ends the connection to this actor's node. Those who monitor its actors get a down message.
  void disconnect(const caf::actor_addr& actor);

  /// The revoked certificates that the kit lists today. The connections of those that are new are ended.
  std::vector<std::string> follow_revocations();

  /// Takes the list of the server that runs this actor, and ends the connections of those on it.
  void hear_revocations(const std::vector<std::string>& serials, const caf::actor_addr& server);

  struct Traffic {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
  };
  /// Bytes on all connections so far.
  Traffic traffic() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace labelmesh::actors
