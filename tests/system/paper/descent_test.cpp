#include "io/files.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
namespace {

constexpr ClusterShape small_shape{.rows = 600};

std::string descent_with(const std::string& lines) {
  return single_rows + "sites_see = 'geometry'\n[completion]\nmethod = 'descent'\nrank = 4\n" + lines;
}

std::vector<io::Json> completion_rounds(const TestCluster& cluster) {
  auto rounds = cluster.events("round");
  std::erase_if(rounds, [](const io::Json& round) { return round["stage"] != "completion"; });
  return rounds;
}

/// An example's tables, without its clients and its delays.
std::string tables_of_example(const std::string& name) {
  const std::string text = io::read_file(LABELMESH_SOURCE_DIR "/config/examples/" + name);
  return text.substr(0, std::min(text.find("[faults]"), text.find("[[client]]")));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(descent_completion)

BOOST_AUTO_TEST_CASE(coded_rounds_follow_the_uncoded_ones_and_wait_for_no_straggler) {
  const TestCluster cluster(small_shape);
  cluster.configure(descent_with("[coding]\nscheme = 'uncoded'"));
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const auto labels = cluster.labels();
  const auto uncoded = completion_rounds(cluster);
  BOOST_TEST(cluster.accuracy() > 0.95);
  BOOST_TEST(cluster.summary()["completion"]["rounds"] == uncoded.size());
  BOOST_TEST(cluster.summary()["completion"]["misfit"] < cluster.summary()["completion"]["first_misfit"]);

  cluster.configure(descent_with(""), {"delay = '1h'"});
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const auto coded = completion_rounds(cluster);
  BOOST_TEST_REQUIRE((coded.size() == uncoded.size() && coded.size() > 2));
  for (std::size_t round = 0; round < coded.size(); ++round) {
    BOOST_TEST(coded[round]["first"].size() == 4U);
    BOOST_TEST(coded[round]["residual"].get<double>() == uncoded[round]["residual"].get<double>(),
               boost::test_tools::tolerance(1e-3));
  }
  BOOST_TEST(cluster.events("wrong").empty());
  BOOST_TEST(cluster.agreement(labels) >= 0.998);
}

BOOST_AUTO_TEST_CASE(a_fixed_step_that_diverges_fails_and_blames_no_client) {
  const TestCluster cluster(small_shape);
  cluster.configure(descent_with("step = 1"));
  const Finished finished = cluster.run();
  BOOST_TEST(finished.status == 1);
  BOOST_TEST(contains(finished.errors, "lower completion.step"));
  BOOST_TEST(cluster.summary()["status"] == "diverged");
  BOOST_TEST(cluster.events("wrong").empty());
}

BOOST_AUTO_TEST_CASE(sites_hold_no_share_of_the_distances_unless_allowed) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  cluster.configure(single_rows + "[completion]\nmethod = 'descent'");
  BOOST_TEST(contains(cluster.run().errors, "sites_see"));
  cluster.configure(single_rows + "[completion]\nmethod = 'descent'\n[[client]]\nname = 'worker'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST_REQUIRE(!completion_rounds(cluster).empty());
  for (const auto& share : cluster.events("share"))
    BOOST_TEST((share["stage"] != "completion" || !share["node"].get<std::string>().starts_with("site")));
}

BOOST_AUTO_TEST_CASE(the_examples_run_and_the_printed_one_says_that_it_cannot_relate_the_sites) {
  const TestCluster cluster({.rows = 150, .labels = 10});
  for (const bool printed : {false, true}) {
    cluster.configure(tables_of_example(printed ? "paper-as-printed.toml" : "paper.toml"));
    const Finished finished = cluster.run();
    BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
    BOOST_TEST((cluster.accuracy() > 0.9) == !printed);
    BOOST_TEST(bool(contains(cluster.summary().dump(), "cannot relate the sites")) == printed);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
