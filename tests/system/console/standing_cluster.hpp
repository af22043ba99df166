#pragma once

#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {

/// A cluster that has started paused, with all its clients there, and stays up after its job.
struct StandingCluster {
  explicit StandingCluster(const TestCluster& cluster)
      : file(cluster.file()), launcher({"labelmesh", "run", file, "--paused", "--stay"}) {
    ask("wait ready");
  }

  Finished tell(const std::string& command) const {
    return run_labelmesh({"monitor", file, "--timeout", "30", "-c", command});
  }

  /// The answer of a command that must succeed.
  io::Json ask(const std::string& command) const {
    const Finished finished = run_labelmesh({"monitor", file, "--timeout", "30", "--json", "-c", command});
    BOOST_TEST_REQUIRE(finished.status == 0, command << ": " << finished.errors);
    return io::Json::parse(finished.output);
  }

  std::string console_command() const { return std::string(LABELMESH_PROGRAM) + " monitor " + file; }

  std::string file;
  Running launcher;
};

}  // namespace labelmesh::test
