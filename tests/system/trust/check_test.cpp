#include "actors/transport/sockets.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/watching.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(check_command)

BOOST_AUTO_TEST_CASE(a_sound_cluster_passes_and_nothing_is_written) {
  const TestCluster cluster({.sites = 2, .rows = 600});
  const Finished finished = run_labelmesh({"check", cluster.file()});
  BOOST_TEST(finished.status == 0, finished.errors);
  for (const auto* part :
       {"groups of 300 subjects", "8 features and 3 classes", "the server needs about", "no kits yet"})
    BOOST_TEST(contains(finished.output, part));
  BOOST_TEST((!exists(cluster.folder() / "out") && !exists(cluster.folder() / "cluster.kits") &&
              !exists(cluster.folder() / "site-groups")));
  cluster.configure("[server]\naddress = '127.0.0.2:4710'");
  BOOST_TEST(
      contains(run_labelmesh({"node", cluster.file(), "site0"}).errors, "run `labelmesh provision " + cluster.file()));
}

BOOST_AUTO_TEST_CASE(all_problems_are_found_at_once_each_with_its_remedy) {
  const TestCluster cluster({.sites = 3, .rows = 600});
  const io::Descriptor taken = actors::listen_on({});
  cluster.configure(fmt::format("[server]\naddress = '127.0.0.1:{}'", actors::port_of(taken)),
                    {"site_key = 'own.key'"});
  BOOST_TEST(run_labelmesh({"provision", cluster.file()}).status == 0);
  BOOST_TEST(run_labelmesh({"provision", "--site-key", cluster.folder() / "own.key"}).status == 0);
  remove(cluster.folder() / "site2.csv");
  permissions(cluster.folder() / "cluster.kits/server/key.pem", std::filesystem::perms::all);
  const Finished finished = run_labelmesh({"check", cluster.file()});
  BOOST_TEST(finished.status == 2);
  for (const auto* part : {"site2.csv", "chmod 600", "different site keys", "set server.listen", "4 problems"})
    BOOST_TEST(contains(finished.errors, part));
}

#ifndef __SANITIZE_ADDRESS__  // which reserves more address space than any cap allows
BOOST_AUTO_TEST_CASE(a_job_too_large_for_a_memory_cap_is_found) {
  const TestCluster cluster({.sites = 2, .rows = 40'000, .columns = 2});
  cluster.configure(single_rows + "[graph]\nkind = 'dense'\n[coding]\nscheme = 'local'");
  Running limited({"prlimit", "--as=4000000000", LABELMESH_PROGRAM, "check", cluster.file()});
  BOOST_TEST(limited.wait() == 2);
  BOOST_TEST(contains(limited.errors(), "GB of memory"));
}
#endif

BOOST_AUTO_TEST_CASE(unlike_columns_are_found) {
  const TestCluster cluster({.sites = 2, .columns = 2});
  cluster.folder().write("site1.csv", "id,label,x0,other\n1,,1,2\n2,,2,5\n3,,2,2\n4,,1,5\n5,,3,3\n");
  BOOST_TEST(contains(run_labelmesh({"check", cluster.file()}).errors, "x1"));
}

BOOST_AUTO_TEST_CASE(a_missing_briefing_is_not_taken_for_another_version) {
  Running visited({"sh", "-c", R"(exec "$0" check cluster.toml north --briefed </dev/null)", LABELMESH_PROGRAM});
  BOOST_TEST(visited.wait() == 2);
  BOOST_TEST(contains(visited.errors(), "no login script on this host reads standard input"));
}

BOOST_AUTO_TEST_CASE(sites_can_make_the_site_key_themselves) {
  const TestCluster cluster({.sites = 2, .rows = 600});
  cluster.configure("", {"site_key = 'ours.key'", "site_key = 'ours.key'"});
  BOOST_TEST(run_labelmesh({"provision", "--site-key", "ours.key"}, cluster.folder().path()).status == 0);
  BOOST_TEST(run_labelmesh({"provision", "--site-key", "ours.key"}, cluster.folder().path()).status == 2);
  BOOST_TEST(cluster.run().status == 0);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cluster.folder() / "cluster.kits"))
    BOOST_TEST(entry.path().filename() != "site.key");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
