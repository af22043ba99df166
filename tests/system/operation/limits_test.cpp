#include "tests/support/checks.hpp"
#include "tests/system/hosts/test_hosts.hpp"
#include "tests/system/operation/own_mounts.hpp"

namespace labelmesh::test {
namespace {

/// Runs a node or a command as if its control group's parent had these limits. Only that process is deceived.
std::string under_cgroup_limits(const TestCluster& cluster, const std::string& memory, const std::string& arguments) {
  cluster.folder().write("groups/parent/memory.max", memory);
  cluster.folder().write("groups/parent/cpu.max", "50000 100000");
  cluster.folder().write("cgroup", "0::/parent/own\n");
  cluster.folder().write("mountinfo",
                         fmt::format("1 0 0:1 / {} rw - cgroup2 cgroup2 rw\n", (cluster.folder() / "groups").string()));
  return R"(for file in cgroup mountinfo; do mount --bind $file /proc/$$/$file; done; exec "$0" )" + arguments;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host_limits, *boost::unit_test::precondition(can_make_hosts))

BOOST_AUTO_TEST_CASE(the_memory_guard_follows_the_control_group) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  Running check = with_own_mounts(cluster, under_cgroup_limits(cluster, "1000", "check cluster.toml"));
  BOOST_TEST(check.wait() == 2);
  BOOST_TEST(contains(check.output() + check.errors(), "which has 0.0 GB"));
}

BOOST_AUTO_TEST_CASE(the_threads_follow_the_cpu_quota) {
  const TestCluster cluster({.sites = 1, .rows = 300});
  cluster.configure(fmt::format("[server]\naddress = '127.0.0.1:{}'", free_port()), {by_hand});
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file()}).status == 0);
  Running site = with_own_mounts(cluster, under_cgroup_limits(cluster, "max", "node cluster.toml site0"));
  BOOST_TEST_REQUIRE(cluster.run().status == 0, site.errors());
  BOOST_TEST(cluster.await("node", {{"name", "site0"}, {"state", "ready"}, {"threads", 1}}));
}

BOOST_AUTO_TEST_CASE(a_full_disk_keeps_the_earlier_events_whether_that_run_succeeded_or_failed) {
  for (const std::string first_run : {R"("$0" run cluster.toml)", R"(! "$0" run failing.toml)"}) {
    const TestCluster cluster({.sites = 2, .rows = 300});
    cluster.folder().write("failing.toml", cluster.folder().read("cluster.toml") + "[data]\nlabel_column = 'absent'");
    Running runs = with_own_mounts(cluster, "mkdir out; mount -t tmpfs -o size=2m none out\n" + first_run + R"(
        cp out/events.jsonl before
        cat /dev/zero > out/filler || true
        "$0" run cluster.toml || echo "status $?"
        cp out/events.jsonl after
        ls -A out)");
    BOOST_TEST_REQUIRE(runs.wait() == 0, runs.errors());
    BOOST_TEST(contains(runs.errors(), "No space left on device"));
    BOOST_TEST(contains(runs.output(), "status "));
    BOOST_TEST(!contains(runs.output(), ".events"));
    BOOST_TEST(contains(cluster.folder().read("before"), R"("event":"finished")"));
    BOOST_TEST(cluster.folder().read("after") == cluster.folder().read("before"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
