#include "config/cluster.hpp"

#include "tests/support/checks.hpp"

namespace labelmesh::config {
BOOST_AUTO_TEST_SUITE(cluster_file)

const std::string one_site = "[[client]]\nname = \"a\"\ndata = \"a.csv\"\n";

std::string error_in(const std::string& text) {
  return test::input_error([&] { parse_cluster(text, "jobs/c.toml"); });
}

BOOST_AUTO_TEST_CASE(only_clients_are_required_and_paths_start_at_the_file) {
  const auto cluster = parse_cluster(one_site + "[[client]]\nname = \"w\"\n", "jobs/c.toml");
  BOOST_TEST(cluster.job.output == "jobs/out");
  BOOST_TEST(cluster.kits == "jobs/c.kits");
  BOOST_TEST(cluster.client("a").data == "jobs/a.csv");
  BOOST_TEST(cluster.site_names() == std::vector<std::string>{"a"});
  BOOST_TEST(cluster.setting("coding.scheme") == "mds");
}

BOOST_AUTO_TEST_CASE(values_are_read) {
  const auto cluster = parse_cluster(one_site + R"(
    [data]
    unlabelled = -1
    [completion]
    rank = 20
    [faults]
    straggler_delay = "250ms"
    [server]
    address = "[::1]:4710")",
                                     "c.toml");
  BOOST_TEST(cluster.data.unlabelled == std::vector<std::string>{"-1"});
  BOOST_TEST(cluster.completion.rank.value() == 20);
  BOOST_TEST(cluster.faults.straggler_delay.count() == 0.25);
  BOOST_TEST(cluster.server.listen.host == "::1");
  BOOST_TEST(cluster.server.listen.port == 4710);
}

BOOST_AUTO_TEST_CASE(errors_name_the_file_the_line_and_the_rule) {
  BOOST_TEST(test::contains(error_in(one_site + "[graph]\nneighbors = 3"),
                            "jobs/c.toml:5: graph.neighbors is not a known key"));
  BOOST_TEST(test::contains(error_in(one_site + "[coding]\nk = 2"),
                            ":5: coding.k must be \"auto\" or a whole number from 1 to 1"));
  BOOST_TEST(test::contains(error_in(one_site + "[coding]\nscheme = \"rs\""),
                            ":5: coding.scheme is \"rs\"; use one of \"mds\""));
  BOOST_TEST(test::contains(error_in(one_site + "[faults]\nstraggler_delay = 1"), "with its unit"));
  BOOST_TEST(test::contains(error_in(one_site + "[faults]\nstraggler_probability = nan"), "from 0 to 1"));
  BOOST_TEST(test::contains(error_in(one_site + one_site), ":5: client.name \"a\" is used twice"));
  BOOST_TEST(test::contains(error_in("[[client]]\nname = \"../a\""), "no slash"));
  BOOST_TEST(test::contains(error_in("[client]\nname = \"a\""), "write [[client]]"));
  BOOST_TEST(test::contains(error_in("[job]\noutput = out"), "jobs/c.toml:2:"));
  BOOST_TEST(test::contains(error_in(""), "has no clients"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::config
