#pragma once

#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {

/// Runs a shell script in the cluster's folder, with mounts that nothing else sees. "$0" is the program.
inline Running with_own_mounts(const TestCluster& cluster, const std::string& script) {
  return Running({"unshare", "--mount", "sh", "-ec", script, LABELMESH_PROGRAM}, cluster.folder().path());
}

}  // namespace labelmesh::test
