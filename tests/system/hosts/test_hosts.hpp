#pragma once

#include <list>

#include <boost/test/unit_test.hpp>

#include "tests/support/watching.hpp"

namespace labelmesh::test {

/// For a test's precondition: it is skipped, with the reason, unless this user can make namespaces.
boost::test_tools::assertion_result can_make_hosts(boost::unit_test::test_unit_id);

struct LinkQuality {
  int delay_ms = 0;      ///< each way
  int loss_percent = 0;  ///< each way
};

/// A hub and three hosts with an sshd each, in namespaces of their own, on a network that leads nowhere else. In the
/// cluster's folder, host i sees only the file of site i. To them, the name "hub" means first 10.77.0.9, which nobody
/// has, and then the hub. Everything on them ends with this object.
class TestHosts {
 public:
  static constexpr int count = 3;

  explicit TestHosts(const TestCluster& cluster, const LinkQuality& quality = {});

  /// The `host` line of each site.
  static std::vector<std::string> lines(const std::string& more = "");

  /// Runs labelmesh on the hub, whose ssh can log in to the hosts.
  Running labelmesh(const std::vector<std::string>& arguments) const;

  /// Runs a shell script on the hub, and returns its output.
  std::string on_hub(const std::string& script) const;

  /// Drops all packets to and from a host, or from the hub if `host` is negative, until `heal`.
  void cut_off(int host) const;
  void heal() const;

  /// What a host has in the cluster's folder.
  std::filesystem::path folder_of(int host) const { return files_ / fmt::format("host{}", host); }

  /// Moves the sites' results to the cluster's own output folder.
  void fetch_results() const;

  const Scratch& files() const { return files_; }

 private:
  pid_t boot(const std::string& script);
  void write_ssh_files() const;

  const TestCluster& cluster_;
  Scratch files_;
  std::list<Running> machines_;
  std::string hub_;  ///< its process id
};

}  // namespace labelmesh::test
