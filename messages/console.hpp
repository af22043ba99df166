#pragma once

#include "messages/local.hpp"
#include "messages/view.hpp"

/// Between consoles and the monitor. A console asks, and has one question open at a time.
namespace labelmesh::messages {

struct ViewRequest {
  static constexpr Wire wire{"view-request", io::Role::console};
  std::uint64_t ticket = 0;
  Depth depth;
};

struct ViewReply {
  static constexpr Wire wire{"view-reply", io::Role::server};
  std::uint64_t ticket = 0;  ///< 0 for the one view that comes unasked, when a job has ended
  ClusterView view;
};

struct CommandRequest {
  static constexpr Wire wire{"command-request", io::Role::console};
  std::uint64_t ticket = 0;
  Command::Verb verb = Command::Verb::pause;
  std::string node;
  double number = 0;
};

struct CommandReply {
  static constexpr Wire wire{"command-reply", io::Role::server};
  std::uint64_t ticket = 0;
  Command::Outcome outcome;
};

/// Stays in the server's process: a job has ended, and the consoles should hear how.
struct JobOver {};

}  // namespace labelmesh::messages
