#pragma once

#include <atomic>

#include "actors/monitor/observer.hpp"
#include "actors/node.hpp"
#include "actors/transport/network.hpp"
#include "io/output_folder.hpp"
#include "messages/interfaces.hpp"
#include "pipeline/stages.hpp"

namespace labelmesh::actors {

/// The current handle of an actor that may be restarted. Any thread may use it.
template <class Handle>
class Slot {
 public:
  Handle get() const {
    const std::scoped_lock lock(mutex_);
    return handle_;
  }
  void set(Handle handle) {
    const std::scoped_lock lock(mutex_);
    handle_ = std::move(handle);
  }

 private:
  mutable std::mutex mutex_;
  Handle handle_;
};

/// What the actors of the server's process share, and what outlives their restarts.
struct ServerNode {
  Node& node;
  Network& network;
  io::EventLog& events;
  io::OutputFolder& output;

  /// Does the job on its own thread.
  std::function<void(pipeline::JobContext&)> work;

  Slot<messages::SupervisorActor> supervisor;
  Slot<messages::ServerActor> server;
  Slot<messages::EncoderActor> encoder;
  Slot<messages::DecoderActor> decoder;
  Slot<messages::MonitorActor> monitor;

  Observer observer;

  std::atomic<std::uint64_t> counter{0};  ///< for tickets, epochs and jobs
  std::atomic<std::int64_t> actor_restarts{0};
  std::atomic<bool> paused{false};
  std::atomic<int> exit_status{node.launch.last_status};  ///< of the last job; -1 while one runs
  std::atomic<std::uint64_t> largest_answer{128 << 20};   ///< bytes that any job so far could need

  // For the server actor.
  std::string started_by = node.launch.starter();  ///< the current job
  Network::Traffic traffic_before;                 ///< the current job began

  pipeline::Outcome last_outcome;  ///< for the job's thread
};

/// Starts the server's actors under a supervisor, and lets clients in.
void start_server_node(ServerNode& shared);

// Each of these spawns one actor, which puts itself in its slot.
messages::ServerActor spawn_server(ServerNode& shared);
messages::EncoderActor spawn_encoder(ServerNode& shared);
messages::DecoderActor spawn_decoder(ServerNode& shared);
messages::MonitorActor spawn_monitor(ServerNode& shared);

/// Feeds the events to the node's observer, those from before a restart of the process too.
void observe_events(ServerNode& shared);

}  // namespace labelmesh::actors
