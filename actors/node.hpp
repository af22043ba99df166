#pragma once

#include <condition_variable>
#include <mutex>

#include "config/cluster.hpp"
#include "io/trust/kit.hpp"
#include "messages/membership.hpp"

namespace labelmesh::actors {

enum class JobKind { run, plan, train };
inline const std::vector<std::string> job_names{"run", "plan", "train"};

/// The exit status of a server whose cluster file has changed, and that is to start again with its next job.
inline constexpr int reloading = 76;

/// USER@HOST of this process.
std::string this_user();

/// How a node was started.
struct Launch {
  JobKind job = JobKind::run;
  std::string run;              ///< the token that the launcher gives all nodes of one run; empty if started by hand
  std::int64_t restarts = 0;    ///< of this process by the launcher
  std::int64_t neighbours = 1;  ///< the clients on this host, which share its cores
  bool paused = false;          ///< the job waits for a console to resume it
  bool stay = false;            ///< the cluster stays up when the job has ended
  bool waits = false;           ///< a client dials the server for ever
  std::string started_by;       ///< the first job; this_user() if empty
  int last_status = -1;         ///< of a job that has ended before this server started, and must not begin again

  bool by_hand() const { return run.empty(); }
  std::string starter() const { return started_by.empty() ? this_user() : started_by; }
};

/// What the actors of one process share.
class Node {
 public:
  Node(config::Cluster cluster, std::string name, io::Kit kit, Launch launch);

  const config::Cluster cluster;
  const std::string name;
  const io::Kit kit;
  const Launch launch;
  const std::uint64_t process;  ///< random, to tell this process from an earlier one

  /// The threads that a client in this process may compute on.
  int threads_for(const config::Client& client) const;

  messages::Hello hello(std::int64_t actor_restarts, int threads) const;

  /// Ends the process with this exit status. Any thread may call it, and the first call counts.
  void finish(int status);
  int wait_for_finish();

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  std::optional<int> status_;
};

/// The id that the kernel drew when it booted. Containers on one host have the same.
const std::string& this_machine();

/// Sends this process's log to standard error, with the node's name on each line.
void start_logging(const std::string& name);

/// The last lines of the log, for consoles.
std::vector<std::string> recent_log();

}  // namespace labelmesh::actors
