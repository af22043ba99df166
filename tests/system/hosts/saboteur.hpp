#pragma once

#include <map>

#include "tests/system/hosts/test_hosts.hpp"

namespace labelmesh::test {

using Tally = std::map<std::string, int>;

/// Inflicts a seed's faults on a job that has just been started.
struct Saboteur {
  struct Fault {
    std::size_t stage;
    double after;  ///< seconds since the stage began
    std::size_t node;
    std::string kind;
    double lasts;         ///< a pause or a partition; the others are for good
    std::uint64_t which;  ///< of the server's actors crashes, or how many bytes a full disk still takes
  };

  /// Returns what it has done.
  std::string strike(std::uint64_t seed);

  std::vector<Fault> draw_faults(std::uint64_t seed) const;
  const std::vector<std::string>& stages() const;

  /// The stage that the newest server is in.
  std::size_t stage_now() const;
  pid_t await_moment(const Fault& fault);
  std::string inflict(const Fault& fault);

  const TestCluster& cluster;
  const TestHosts* hosts;
  Running& launcher;
  Tally& tally;
  std::function<int(const std::string&)> tell;  ///< gives a console's command
  bool trains;
  bool aims_at_release;  ///< its first fault hits a site as that starts
  bool restarts;
};

}  // namespace labelmesh::test
