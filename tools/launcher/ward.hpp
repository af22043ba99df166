#pragma once

#include "actors/restart_policy.hpp"
#include "config/cluster.hpp"

namespace labelmesh::tools {

/// What the launcher knows of one node, and what follows from it: when to start it, and when to give up on it.
class Ward {
 public:
  Ward(config::Client entry, const config::Supervision& rules)
      : entry(std::move(entry)), rules_(rules), policy_(rules.max_restarts) {}

  const config::Client entry;
  std::optional<Time> start_at = now();
  bool gone = false;     ///< for good
  bool watched = false;  ///< the server is connected to it, and will notice if it stalls

  /// Returns the number of earlier starts.
  std::int64_t on_start(Time time);

  /// A node that was given up gets another chance.
  void revive(Time time) {
    if (std::exchange(gone, false)) start_at = time;
  }

  /// A running node prints an empty line at regular times.
  void on_pulse(Time time);
  void on_log(const std::string& line);

  bool has_run() const { return has_run_ || running_; }

  /// Whether it has stalled where only the launcher can see it, and should be replaced.
  bool is_stuck(Time time) const;

  /// Sets `start_at` or `gone`, and says what has happened.
  std::string on_exit(int status, Time time);

 private:
  const config::Supervision& rules_;
  actors::RestartPolicy policy_;
  std::int64_t starts_ = 0;
  Time last_heard_;
  bool running_ = false;  ///< since its last start
  bool has_run_ = false;  ///< before that
  Seconds redial_{0};
  std::string last_line_;
};

}  // namespace labelmesh::tools
