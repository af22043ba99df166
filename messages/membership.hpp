#pragma once

#include <vector>

#include "config/section.hpp"
#include "messages/wire.hpp"

/// Joining and leaving a cluster.
namespace labelmesh::messages {

/// A client's first message on each connection. Its name is that of its certificate.
struct Hello {
  static constexpr Wire wire{"hello", io::Role::client};
  std::string run;            ///< the launcher's token; empty if started by hand
  std::uint64_t process = 0;  ///< random, and new after each restart of the process
  std::int64_t pid = 0;
  std::int64_t actor_restarts = 0;    ///< by its supervisor
  std::int64_t process_restarts = 0;  ///< by the launcher
  std::int64_t threads = 0;
  std::vector<config::Setting> settings;  ///< those that all nodes must share
  std::string machine;                    ///< the same for all nodes that share cores
  bool trains = false;
};

/// The answer to a Hello. It comes again when more certificates are revoked.
struct Welcome {
  static constexpr Wire wire{"welcome", io::Role::server};
  bool standing = false;  ///< the cluster stays up between jobs
  std::vector<std::string> revoked;
};

/// What a site must know to decide on a job. It comes before the job's first request, and again on each new connection.
struct JobTerms {
  static constexpr Wire wire{"job-terms", io::Role::server};
  std::uint64_t job = 0;  ///< random
  std::string kind;
  std::string started_by;
  std::vector<std::string> sites;
  std::vector<std::string> workers;
  std::vector<config::Setting> settings;  ///< but those of single clients
};

struct JobOutcome {
  static constexpr Wire wire{"job-outcome", io::Role::server};
  std::string status;
};

/// A site waits for its steward, or has ceased to. It also says this now and then in a long task, to show progress.
struct SiteState {
  static constexpr Wire wire{"site-state", io::Role::client};
  bool awaits_approval = false;
};

/// A site has new answers, and asks a standing cluster for a run.
struct JobWanted {
  static constexpr Wire wire{"job-wanted", io::Role::client};
};

/// The client is to end its process with this exit status.
struct Dismissal {
  static constexpr Wire wire{"dismissal", io::Role::server};
  std::int32_t status = 0;
  std::string reason;
};

/// An operator's order to one client.
struct Order {
  static constexpr Wire wire{"order", io::Role::server};
  enum class Kind : std::uint8_t { crash, slow } kind = Kind::crash;
  double seconds = 0;  ///< slow: the delay of each reply
};

}  // namespace labelmesh::messages
