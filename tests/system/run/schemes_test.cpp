#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(schemes)

BOOST_AUTO_TEST_CASE(a_default_run_keeps_the_contract) {
  const TestCluster cluster;
  const Finished finished = cluster.run();
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  BOOST_TEST(contains(finished.output, "labels.csv"));
  BOOST_TEST(cluster.accuracy() > 0.96);
  BOOST_TEST(cluster.folder()
                 .read("out/site0/labels.csv")
                 .starts_with("id,label,confidence,source\n" + TestCluster::id_of(0) + ",c0,"));

  const io::Json summary = cluster.summary();
  BOOST_TEST(summary["status"] == "converged");
  BOOST_TEST(summary["restarts"] == 0);
  BOOST_TEST(summary["coding"]["n"] == 5);
  BOOST_TEST(summary["coding"]["k"] == 4);
  for (const auto* stage : {"total", "completion", "graph", "propagation"}) BOOST_TEST(summary["seconds"][stage] > 0);
  const auto rounds = cluster.events("round");
  BOOST_TEST(summary["rounds"] == rounds.size());
  BOOST_TEST(rounds.size() <= 35U);
  for (const auto& round : rounds) BOOST_TEST(round["first"].size() == 4U);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(every_scheme_gives_the_same_labels) {
  const TestCluster cluster;
  const auto expected = cluster.undisturbed_labels();
  for (const auto& [table, n, k] : {std::tuple{"scheme = 'mds'\nk = 2", 5, 2},
                                    {"scheme = 'replication'", 5, 2},
                                    {"scheme = 'uncoded'", 5, 5},
                                    {"scheme = 'local'", 1, 1}}) {
    cluster.configure(std::string("[coding]\n") + table);
    BOOST_TEST_REQUIRE(cluster.run().status == 0, table);
    BOOST_TEST(cluster.agreement(expected) >= 0.999, table);
    BOOST_TEST(cluster.summary()["coding"]["n"] == n, table);
    BOOST_TEST(cluster.summary()["coding"]["k"] == k, table);
  }
}

BOOST_AUTO_TEST_CASE(the_server_computes_alone_if_sites_may_see_nothing) {
  const TestCluster cluster;
  const auto expected = cluster.undisturbed_labels("[privacy]\nsites_see = 'graph'");
  cluster.configure("[privacy]\nsites_see = 'nothing'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  BOOST_TEST(cluster.accuracy() > 0.95);
  BOOST_TEST(cluster.summary()["coding"]["n"] == 1);
}

BOOST_AUTO_TEST_CASE(any_number_of_clients_will_do) {
  for (const auto& [sites, k] : {std::pair{1, 1}, {2, 2}, {3, 2}, {9, 8}}) {
    const TestCluster cluster({.sites = sites, .rows = 600});
    BOOST_TEST_REQUIRE(cluster.run().status == 0);
    BOOST_TEST(cluster.accuracy() > 0.95);
    BOOST_TEST(cluster.summary()["coding"]["k"] == k);
  }
}

BOOST_AUTO_TEST_CASE(a_straggler_is_never_waited_for) {
  const TestCluster cluster;
  cluster.configure("", {"delay = '1h'"});
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  for (const auto& round : cluster.events("round"))
    for (const auto& reply : round["first"]) BOOST_TEST(reply["node"] != "site0");
}

BOOST_AUTO_TEST_CASE(workers_hold_the_shares_when_sites_may_see_nothing) {
  const TestCluster cluster({.sites = 2});
  cluster.configure("[[client]]\nname = 'w0'\n[[client]]\nname = 'w1'\n[privacy]\nsites_see = 'nothing'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST_REQUIRE(!cluster.events("share").empty());
  for (const auto& share : cluster.events("share")) BOOST_TEST(!share["node"].get<std::string>().starts_with("site"));
}

BOOST_AUTO_TEST_CASE(workers_share_the_neighbour_search_and_find_the_same_graph) {
  const TestCluster cluster({.sites = 2, .rows = 21000, .columns = 4});
  const auto expected = cluster.undisturbed_labels(single_rows);
  cluster.configure(single_rows + "[[client]]\nname = 'w0'\n[[client]]\nname = 'w1'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  const io::Json tiles = cluster.events("search").at(0)["tiles"];
  BOOST_TEST((!tiles.contains("site0") && !tiles.contains("site1") && !tiles.empty()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
