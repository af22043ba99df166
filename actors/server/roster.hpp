#pragma once

#include "actors/clock.hpp"
#include "actors/node.hpp"
#include "io/events.hpp"
#include "messages/membership.hpp"

namespace labelmesh::actors {

/// What the server knows of one client.
struct Member {
  enum class Presence { waiting, ready, stalled, down };

  config::Client entry;
  Presence presence = Presence::waiting;
  Time since = now();       ///< when it was last ready, or the job began
  bool drained = false;     ///< by an operator
  bool distrusted = false;  ///< after a wrong product
  messages::Hello hello;    ///< its last
  std::int64_t process_restarts = 0;
  std::int64_t actor_restarts = 0;  ///< in all its processes

  void join(messages::Hello greeting);
  void become(Presence next);

  bool ready() const { return presence == Presence::ready; }
  bool takes_work() const { return ready() && !drained && !distrusted; }
  std::string_view state() const;

  /// The fields of its "node" event.
  io::Json describe() const;
};

/// Why this greeting is not from a client of this run, with these settings; or nothing.
std::optional<std::string> objection(const Node& server, const Member& member, const messages::Hello& hello);

}  // namespace labelmesh::actors
