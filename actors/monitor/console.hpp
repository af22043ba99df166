#pragma once

#include <memory>
#include <optional>

#include "io/clock.hpp"
#include "io/trust/kit.hpp"
#include "messages/console.hpp"

namespace labelmesh::actors {

/// A console's line to the monitor, for one thread that may block. Behind it the console actor keeps the connection,
/// and dials again whenever it is lost.
///
/// It is meant to last as long as the process: as in a node, CAF's shutdown could wait for ever on a stalled server.
class ConsoleLine {
 public:
  ConsoleLine(const config::Cluster& cluster, const io::Kit& kit);
  ~ConsoleLine() = delete;

  struct Health {
    bool connected = false;
    bool refused = false;  ///< for good: dialling again would not help
    std::string problem;   ///< why it is not connected
  };
  Health health() const;

  /// Waits for a connection if there is none, and then for the answer.
  std::optional<messages::ClusterView> look(messages::Depth depth, Seconds timeout);

  /// The view that the server sent when its job ended, once.
  std::optional<messages::ClusterView> take_last_view();

  /// Sends the command once at most. Gives nothing if the connection ends, or the time does, before the answer.
  std::optional<messages::Command::Outcome> command(messages::CommandRequest request, Seconds timeout);

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace labelmesh::actors
