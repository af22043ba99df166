#include <csignal>

#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(stragglers)

BOOST_AUTO_TEST_CASE(propagation_ends_while_a_client_is_stopped) {
  const TestCluster cluster;
  const auto expected = cluster.undisturbed_labels();
  cluster.configure(slow_rounds + std::string("[supervision]\nheartbeat_timeout = '1h'"));
  Running run({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("stage", {{"stage", "graph"}}));
  const pid_t stopped = cluster.pid_of("site2");
  BOOST_TEST_REQUIRE(stopped > 0);
  kill(stopped, SIGSTOP);
  BOOST_TEST_REQUIRE(cluster.await("stage", {{"stage", "propagation"}, {"state", "end"}}));
  kill(stopped, SIGCONT);
  BOOST_TEST(run.wait() == 0, run.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  BOOST_TEST(cluster.summary()["restarts"] == 0);
}

BOOST_AUTO_TEST_CASE(the_server_searches_itself_when_its_only_worker_is_stopped) {
  const TestCluster cluster({.sites = 3, .rows = 21000, .columns = 4});
  const auto expected = cluster.undisturbed_labels(single_rows);
  cluster.configure(single_rows + "[[client]]\nname = 'w'\n[supervision]\nheartbeat_timeout = '1h'");
  Running run({"labelmesh", "run", cluster.file(), "--paused"});
  BOOST_TEST_REQUIRE(cluster.await("node", {{"name", "w"}, {"state", "ready"}}));
  const pid_t stopped = cluster.pid_of("w");
  BOOST_TEST_REQUIRE(stopped > 0);
  kill(stopped, SIGSTOP);
  BOOST_TEST_REQUIRE(run_labelmesh({"monitor", cluster.file(), "-c", "resume"}).status == 0);
  BOOST_TEST(run.wait() == 0, run.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  const io::Json tiles = cluster.events("search").at(0)["tiles"];
  BOOST_TEST((tiles.size() == 1 && tiles.contains("server")));
}

BOOST_AUTO_TEST_CASE(a_killed_client_is_restarted_gets_its_share_again_and_takes_part) {
  const TestCluster cluster;
  const auto expected = cluster.undisturbed_labels();
  // The later rounds cannot end without site1, as site0 never answers.
  cluster.configure(slow_rounds, {"delay = '1h'"});
  Running run({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("round", {{"round", 2}}));
  const pid_t killed = cluster.pid_of("site1");
  BOOST_TEST_REQUIRE(killed > 0);
  kill(killed, SIGKILL);
  BOOST_TEST(run.wait() == 0, run.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  BOOST_TEST(cluster.summary()["restarts"] == 1);
  BOOST_TEST(cluster.events("encoded").size() == 1U);
  BOOST_TEST(
      std::ranges::count_if(cluster.events("share"), [](const auto& share) { return share["node"] == "site1"; }) == 2);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(ctrl_c_leaves_no_process_and_the_earlier_results) {
  const TestCluster cluster;
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const std::string summary = cluster.folder().read("out/summary.json");
  const std::string events = cluster.folder().read("out/events.jsonl");
  const auto labels = cluster.labels();
  cluster.configure("[faults]\nstraggler_probability = 1\nstraggler_delay = '1h'");
  Running run({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(eventually([&] { return run.errors().find("encoded for") != std::string::npos; }));
  const pid_t stopped = cluster.pid_of("site3");
  BOOST_TEST_REQUIRE(stopped > 0);
  kill(stopped, SIGSTOP);
  run.signal(SIGINT);
  BOOST_TEST(run.wait() == 1);
  BOOST_TEST(processes_with({cluster.file()}).empty());
  BOOST_TEST(cluster.folder().read("out/summary.json") == summary);
  BOOST_TEST(cluster.folder().read("out/events.jsonl") == events);
  BOOST_TEST(cluster.labels() == labels);
}

BOOST_AUTO_TEST_CASE(thirty_two_clients_do_without_any_four) {
  const TestCluster cluster({.sites = 32, .rows = 4000});
  cluster.configure("[coding]\nscheme = 'local'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const auto expected = cluster.labels();
  // The second set is the one whose decoding magnifies rounding errors most.
  for (const auto& missing : {std::array{0, 1, 2, 3}, {3, 10, 21, 28}}) {
    std::vector<std::string> lines(32);
    for (const int site : missing) lines[site] = "delay = '1h'";
    cluster.configure("[coding]\nk = 28", lines);
    BOOST_TEST_REQUIRE(cluster.run().status == 0);
    BOOST_TEST(cluster.summary()["coding"]["k"] == 28);
    BOOST_TEST(cluster.agreement(expected) >= 0.999);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
