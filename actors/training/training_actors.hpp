#pragma once

#include "actors/server/server_node.hpp"
#include "messages/training.hpp"

namespace labelmesh::messages {

// clang-format off
using PeerActor = Interface<
    Remote<Greeting>, Remote<Notes>, Remote<MaskSeed>, Remote<TrainingShare>,  // from neighbours
    Remote<Directory>, Remote<Request>, Remote<Order>, Remote<Dismissal>,      // from the watcher
    Remote<Welcome>, Remote<JobOutcome>,
    Here<Continuation>,                                                       // from its own threads
    Here<Tick>>;

using WatcherActor = Interface<
    Remote<Hello>, Remote<Whereabouts>, Remote<Answer>,                       // from peers
    Remote<TrainingProgress>, Remote<TrainingOutcome>, Remote<SiteState>,
    Here<Command>,                                                            // from the monitor and the launcher
    Here<Tick>>;
// clang-format on

}  // namespace labelmesh::messages

namespace labelmesh::actors {

/// What outlives the restarts of a site's peer actor.
struct PeerNode {
  Node& node;
  Network& network;
  config::Address address;  ///< at which neighbours reach it
  Slot<messages::PeerActor> peer;
  messages::SupervisorActor supervisor;
};

/// How often a peer reports its rounds. With many it is rarer, as one watcher hears them all.
inline Seconds report_interval(const config::Cluster& cluster) {
  return std::max(Seconds(0.05), Seconds(0.005) * cluster.clients.size());
}

/// Lets the site's neighbours in, and starts its peer under a supervisor.
void start_peer_node(PeerNode& shared);
messages::PeerActor spawn_peer(PeerNode& shared, std::int64_t restarts);

/// Where a peer is found: on this host by its number, else at `address`.
Endpoint peer_endpoint(const Node& node, int peer, const config::Address& address);

/// In training, this takes the server actor's place. It tells peers where their neighbours listen, and writes the
/// events and the summary. Peers go on without it.
messages::WatcherActor spawn_watcher(ServerNode& shared);

/// Copies the summary, events and report of a labelling run to labelling/, before training writes its own.
void keep_labelling_results(const std::filesystem::path& output);

}  // namespace labelmesh::actors
