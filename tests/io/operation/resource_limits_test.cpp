#include "io/resource_limits.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {

/// The files of /proc and /sys/fs/cgroup that a process would see.
struct FakeCgroups {
  void mount(const std::string& folder, const std::string& group, const std::string& type_and_options) const {
    files.write("mountinfo", files.read("mountinfo") + fmt::format("33 32 0:30 {} {} rw,relatime shared:9 - {}\n",
                                                                   group, (files / folder).string(), type_and_options));
  }

  io::CgroupLimits limits_in(const std::string& groups) const {
    files.write("cgroup", groups);
    return io::cgroup_limits(files.path());
  }

  Scratch files;
};

BOOST_FIXTURE_TEST_SUITE(cgroup_limits, FakeCgroups)

BOOST_AUTO_TEST_CASE(in_v2_the_tightest_limit_of_a_group_and_those_above_it_counts) {
  mount("v2", "/", "cgroup2 cgroup2 rw,nsdelegate");
  files.write("v2/a.slice/memory.max", "1000000\n");
  files.write("v2/a.slice/cpu.max", "400000 100000\n");
  files.write("v2/a.slice/b.slice/memory.max", "3000000\n");
  files.write("v2/a.slice/b.slice/cpu.max", "75000 50000\n");
  files.write("v2/a.slice/b.slice/c:d.service/memory.max", "max\n");
  files.write("v2/a.slice/b.slice/c:d.service/cpu.max", "max 100000\n");
  const auto [memory, cores] = limits_in("0::/a.slice/b.slice/c:d.service\n");
  BOOST_TEST(memory == 1e6);
  BOOST_TEST(cores == 1.5);
  BOOST_TEST(std::isinf(limits_in("0::/other.slice\n").memory));
}

BOOST_AUTO_TEST_CASE(in_v1_each_controller_has_its_own_group) {
  mount("memory", "/", "cgroup cgroup rw,memory");
  mount("cpu,cpuacct", "/", "cgroup cgroup rw,cpu,cpuacct");
  mount("unified", "/", "cgroup2 cgroup2 rw");
  files.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  files.write("memory/job/memory.limit_in_bytes", "2000000\n");
  files.write("memory/queue/memory.limit_in_bytes", "1000\n");
  files.write("cpu,cpuacct/queue/cpu.cfs_quota_us", "50000\n");
  files.write("cpu,cpuacct/queue/step/cpu.cfs_quota_us", "-1\n");
  for (const std::string group : {"queue", "queue/step"})
    files.write("cpu,cpuacct/" + group + "/cpu.cfs_period_us", "100000\n");
  const auto [memory, cores] = limits_in("4:memory:/job/step\n2:cpu,cpuacct:/queue/step\n0::/\n");
  BOOST_TEST(memory == 2e6);
  BOOST_TEST(cores == 0.5);
}

BOOST_AUTO_TEST_CASE(a_container_sees_its_own_group_at_the_top_of_the_mount) {
  mount("memory", R"(/machine/st\134x2dmarys)", "cgroup cgroup rw,memory");
  files.write("memory/memory.limit_in_bytes", "5000000\n");
  BOOST_TEST(limits_in("4:memory:/machine/st\\x2dmarys\n").memory == 5e6);
  files.write("memory/memory.stat", "cache 7\nhierarchical_memory_limit 4000000\ntotal_rss 9\n");
  BOOST_TEST(limits_in("4:memory:/machine/st\\x2dmarys\n").memory == 4e6);
  BOOST_TEST(std::isinf(limits_in("4:memory:/machine/other\n").memory));
}

BOOST_AUTO_TEST_CASE(without_control_groups_there_is_no_limit) {
  const auto [memory, cores] = io::cgroup_limits(files / "absent");
  BOOST_TEST((std::isinf(memory) && std::isinf(cores)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
