#pragma once

#include <csignal>

#include "config/cluster.hpp"
#include "tests/support/test_cluster.hpp"

/// Looking at, and reaching into, a cluster that runs.
namespace labelmesh::test {

inline constexpr auto by_hand = "start = 'manual'";

/// Whether this suite's long form was asked for, by LABELMESH_LONG_TESTS=1.
bool long_tests();

/// Signals a node's process. Returns whether it had one.
bool signal_node(const TestCluster& cluster, const std::string& node, int signal);

/// Where the server has last said that it listens.
config::Address server_address(const TestCluster& cluster);

/// A port on 127.0.0.1 that was free a moment ago.
std::uint16_t free_port();

/// The command that runs the cluster's job with freed memory reused at once, which AddressSanitizer would hold back.
std::vector<std::string> run_for_weighing(const TestCluster& cluster);

double resident_megabytes(pid_t process);
double cpu_seconds(pid_t process);

/// For faults that must last a while. To wait for something, use `eventually`.
void let_pass(double seconds);

}  // namespace labelmesh::test
