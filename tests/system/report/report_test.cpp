#include <regex>

#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
namespace {

void replace_in_sites(const TestCluster& cluster, int sites, const std::string& pattern,
                      const std::string& replacement) {
  for (int site = 0; site < sites; ++site) {
    const std::string name = "site" + std::to_string(site) + ".csv";
    cluster.folder().write(name, std::regex_replace(cluster.folder().read(name), std::regex(pattern), replacement));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(run_report)

BOOST_AUTO_TEST_CASE(a_run_leaves_a_whole_report_without_ids_and_a_failed_run_leaves_it_alone) {
  const TestCluster cluster;
  const Finished finished = cluster.run();
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  BOOST_TEST(contains(finished.output, "report.html"));
  const std::string page = cluster.folder().read("out/report.html");
  BOOST_TEST(page.ends_with("</html>\n"));
  for (const char* part :
       {"About 1,985 rows labelled at 5 sites, from 15 given labels", "The groups, by label", "By class", "By site",
        "Confidence", "Unreached rows", "Total time", "Restarts", "Time by stage", "The residual of propagation",
        "fit to the replies", "Timeline", "coding avoided", "graph.neighbours", "ended by 4 of 5 replies"})
    BOOST_TEST(page.find(part) != std::string::npos, part);
  for (const char* part : {"patient-", "<script", "href", "src=", "url(", "nan"})
    BOOST_TEST(page.find(part) == std::string::npos, part);

  cluster.configure("[propagation]\nmax_rounds = 1");
  BOOST_TEST(cluster.run().status == 1);
  BOOST_TEST((cluster.folder().read("out/report.html") == page));
}

BOOST_AUTO_TEST_CASE(markup_and_escape_codes_in_names_stay_text) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  replace_in_sites(cluster, 2, ",c1,", ",<script>x</script>\x1b[31m,");
  cluster.configure(R"([[client]]
name = "<img src=x>\"'\u009b2J")");
  Running launcher({"labelmesh", "run", cluster.file(), "--stay"});
  for (const char* form : {"--timeout=30", "--json"}) {
    const Finished console =
        run_labelmesh({"monitor", cluster.file(), form, "-c", "wait", "-c", "nodes", "-c", "tree", "-c", "rounds", "-c",
                       "latency", "-c", "events", "-c", "logs server", "-c", "top"});
    BOOST_TEST(console.status == 0, console.errors);
    BOOST_TEST(contains(console.output, "<img src=x>"));
    BOOST_TEST(console.output.find("\xc2\x9b") == std::string::npos);
  }
  const std::string page = cluster.folder().read("out/report.html");
  for (const char* part : {"&#60;script&#62;x&#60;/script&#62;\\x1b[31m", R"(&#60;img src=x&#62;&#34;&#39;\xc2\x9b2J)"})
    BOOST_TEST(page.find(part) != std::string::npos, part);
  for (const char* part : {"<script", "<img", "\x1b", "\xc2\x9b"}) BOOST_TEST(page.find(part) == std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_regression_is_reported_by_value) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  replace_in_sites(cluster, 2, R"(,c(\d),)", ",1$1,");
  cluster.configure(single_rows + "[job]\ntask = 'regression'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const std::string page = cluster.folder().read("out/report.html");
  BOOST_TEST(page.find("By value") != std::string::npos);
  BOOST_TEST(page.find("<bdi>12</bdi>") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
