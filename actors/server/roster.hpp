#pragma once

#include "actors/node.hpp"
#include "io/clock.hpp"
#include "io/events.hpp"
#include "messages/interfaces.hpp"
#include "pipeline/executor.hpp"

namespace labelmesh::actors {

/// What the server knows of one client.
struct Member {
  enum class Presence { waiting, ready, stalled, down };

  config::Client entry;
  Presence presence = Presence::waiting;
  Time since = now();       ///< when it was last ready, or the job began
  bool drained = false;     ///< by an operator
  bool distrusted = false;  ///< after a wrong product
  bool awaits_approval = false;
  Time active = now();    ///< when it last showed progress
  messages::Hello hello;  ///< its last
  std::int64_t process_restarts = 0;
  std::int64_t actor_restarts = 0;  ///< in all its processes

  void join(messages::Hello greeting);
  void become(Presence next);

  bool is_own() const { return entry.name == config::server_name; }
  bool ready() const { return presence == Presence::ready; }
  bool takes_work() const { return ready() && !drained && !distrusted; }
  std::string_view state() const;

  /// The fields of its "node" event.
  io::Json describe() const;
};

/// The clients that a job expects.
class Roster {
 public:
  struct Seat : Member {
    messages::ClientActor actor;
    caf::actor_addr lost_as;      ///< its last actor, while it is down
    bool restart_wanted = false;  ///< since it last joined
  };

  Roster(const config::Cluster& cluster, const std::vector<config::Client>& members);

  auto begin() { return seats_.begin(); }
  auto end() { return seats_.end(); }
  Seat* find(std::string_view name);

  messages::Colleagues colleagues() const;

  pipeline::Searchers searchers() const;

  /// Whether every client that the launcher starts has been seen.
  bool complete() const;
  bool any_client_ready() const;

  /// Of the clients' processes and actors.
  std::int64_t restarts() const;

  /// Why a job must end that has waited since then for a site that is there; or nothing.
  std::optional<std::string> blocked(const Member& site, Time asked) const;

  /// Why a job that began then and needs this site must end now; or nothing.
  std::optional<std::string> overdue(const Member& site, Time began) const;

 private:
  const config::Cluster& cluster_;
  std::vector<Seat> seats_;
};

/// Why this greeting is not from a client of this run; or nothing.
std::optional<std::string> objection(const Node& server, const Member& member, const messages::Hello& hello);

/// Why a client of this run cannot do its job, as it has other settings or was started for another; or nothing.
std::optional<std::string> mismatch(const Node& server, const Member& member, const messages::Hello& hello);

}  // namespace labelmesh::actors
