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

BOOST_AUTO_TEST_CASE(what_tells_of_single_rows_needs_min_group_1) {
  for (const std::string lines :
       {"[completion]\nmethod = 'descent'\n", "[completion]\nreferences = 'r.csv'\n", "[train]\nmodel = 'laprls'\n"}) {
    BOOST_TEST(test::contains(error_in(one_site + lines), "jobs/c.toml:5: "));
    BOOST_TEST(test::contains(error_in(one_site + lines), "add the line min_group = 1 under [privacy]"));
    BOOST_TEST(error_in(one_site + lines + "[privacy]\nmin_group = 1") == "no error");
    BOOST_TEST(test::contains(error_in(fmt::format("{}min_group = 5\n{}[privacy]\nmin_group = 1", one_site, lines)),
                              "single rows"));
  }
}

BOOST_AUTO_TEST_CASE(a_site_may_only_raise_min_group_and_sees_geometry_only_of_means) {
  const auto usual = parse_cluster(one_site + "min_group = 8", "jobs/c.toml");
  BOOST_TEST(usual.min_group(usual.clients[0]) == 8);
  BOOST_TEST(usual.groups_file(usual.clients[0]) == "jobs/site-groups/a.groups");
  BOOST_TEST(usual.may_compute(usual.clients[0], true));
  BOOST_TEST(!parse_cluster(one_site + "[privacy]\nmin_group = 1", "c.toml").may_compute(usual.clients[0], true));
  BOOST_TEST(test::contains(error_in(one_site + "min_group = 4"), ":4: client.min_group can only raise"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::config
