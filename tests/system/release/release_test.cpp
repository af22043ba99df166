#include <fmt/ranges.h>

#include "io/files.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/watching.hpp"

namespace labelmesh::test {
namespace {

std::vector<std::string> lines_in(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Cuts a site's file down to its first rows.
void keep_first_rows(const TestCluster& cluster, const std::string& file, std::size_t rows) {
  auto lines = lines_in(cluster.folder().read(file));
  lines.resize(rows + 1);
  cluster.folder().write(file, fmt::format("{}\n", fmt::join(lines, "\n")));
}

Finished write_release(const TestCluster& cluster, const std::string& site, const std::string& flag = "") {
  std::vector<std::string> arguments{"release", cluster.file(), site, "--output", cluster.folder() / "release"};
  if (!flag.empty()) arguments.push_back(flag);
  return run_labelmesh(arguments);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(grouped_runs)

BOOST_AUTO_TEST_CASE(the_run_sends_the_groups_that_the_steward_has_read_and_keeps_them_without_its_results) {
  const TestCluster cluster({.sites = 3, .rows = 603});
  cluster.configure("", {"", "min_group = 10"});
  std::int64_t groups = 0;
  for (const char* site : {"site0", "site2", "site1"}) {
    BOOST_TEST_REQUIRE(write_release(cluster, site).status == 0);
    groups += std::ssize(lines_in(cluster.folder().read("release/groups.csv"))) - 1;
  }
  const std::string read = cluster.folder().read("release/groups.csv");
  BOOST_TEST(lines_in(read).front() == "group,rows,label:c0,label:c1,label:c2,x0,x1,x2,x3,x4,x5,x6,x7");
  BOOST_TEST(lines_in(read).size() <= 21U);
  BOOST_TEST(cluster.folder().read("release/members.csv").starts_with("id,group\n" + TestCluster::id_of(3) + ","));

  const Finished finished = cluster.run();
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  BOOST_TEST(contains(finished.output, "Labelled about 590 rows"));
  BOOST_TEST(cluster.accuracy() > 0.95);
  const io::Json summary = cluster.summary();
  BOOST_TEST(summary["graph"]["nodes"] == groups);
  for (const auto& site : summary["sites"]) {
    BOOST_TEST(site["rows"] == 200);
    for (const std::int64_t count : site["by_class"]) BOOST_TEST(count % 5 == 0);
  }
  BOOST_TEST(contains(cluster.folder().read("out/site1/review.csv"), ",label next,"));
  BOOST_TEST(contains(cluster.folder().read("out/report.html"), "The groups, by label"));

  remove_all(cluster.folder() / "out");
  keep_first_rows(cluster, "site1.csv", 200);
  BOOST_TEST_REQUIRE(write_release(cluster, "site1").status == 0);
  const auto later = lines_in(cluster.folder().read("release/groups.csv"));
  BOOST_TEST(later.size() + 1 == lines_in(read).size());
  for (const std::string& line : later) BOOST_TEST(contains(read, line));
}

BOOST_AUTO_TEST_CASE(a_site_too_small_for_a_group_gets_labels_unless_it_may_not_see_the_others_means) {
  const TestCluster cluster({.sites = 3, .rows = 600, .labels = 2});
  keep_first_rows(cluster, "site2.csv", 4);
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  const std::string labels = cluster.folder().read("out/site2/labels.csv");
  for (const Index row : {6, 7, 8, 15})
    BOOST_TEST(contains(labels, fmt::format("{},c{},", TestCluster::id_of(row), row % 3)));
  BOOST_TEST(contains(cluster.summary()["notes"].dump(), "site2 is too small"));
  BOOST_TEST(run_labelmesh({"train", cluster.file()}).status == 0);
  BOOST_TEST(exists(cluster.folder() / "out/site2/model.json"));

  cluster.configure("[privacy]\nsites_see = 'graph'");
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(!contains(cluster.folder().read("out/site2/labels.csv"), "propagated"));
  BOOST_TEST(!contains(cluster.folder().read("out/site1/labels.csv"), "unreached"));
}

BOOST_AUTO_TEST_CASE(without_any_group_the_job_names_the_way_on) {
  const TestCluster cluster({.sites = 2, .rows = 6, .labels = 1});
  const Finished finished = cluster.run();
  BOOST_TEST(finished.status == 2);
  BOOST_TEST(contains(finished.errors, "min_group = 1 under [privacy]"));
}

BOOST_AUTO_TEST_CASE(a_site_may_group_its_rows_among_sites_that_do_not) {
  const TestCluster cluster({.sites = 3, .rows = 600});
  cluster.configure("[privacy]\nmin_group = 1", {"min_group = 5"});
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(cluster.summary()["graph"]["nodes"] <= 399 + 201 / 5);
  BOOST_TEST(cluster.accuracy() > 0.95);
  BOOST_TEST(run_labelmesh({"train", cluster.file()}).status == 0);
}

BOOST_AUTO_TEST_CASE(a_site_stops_at_a_great_change_or_lost_groups_until_its_steward_decides) {
  const TestCluster cluster({.sites = 2, .rows = 600});
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  keep_first_rows(cluster, "site1.csv", 150);
  for (const char* command : {"check", "run", "train"}) {
    const Finished refused = run_labelmesh({command, cluster.file()});
    BOOST_TEST(refused.status == 2, command);
    BOOST_TEST(contains(refused.errors + refused.output, "site1.csv has changed much"));
  }
  BOOST_TEST(write_release(cluster, "site1", "--accept").status == 0);
  BOOST_TEST(cluster.run().status == 0);

  remove_all(cluster.folder() / "site-groups/site1.groups");
  BOOST_TEST(contains(cluster.run().errors, "site1 has released groups before"));
  BOOST_TEST(contains(write_release(cluster, "site1", "--regroup").output, "recover whole rows"));
  BOOST_TEST(cluster.run().status == 0);
}

BOOST_AUTO_TEST_CASE(a_site_is_not_needed_between_its_coordinates_and_delivery) {
  const TestCluster cluster({.sites = 4, .rows = 1200});
  const auto expected = cluster.undisturbed_labels();
  cluster.configure(std::string(slow_rounds) + "[supervision]\nheartbeat_timeout = '1m'");
  Running launcher({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("stage", {{"stage", "completion"}, {"state", "end"}}));
  signal_node(cluster, "site0", SIGSTOP);
  BOOST_TEST_REQUIRE(cluster.await("stage", {{"stage", "delivery"}}));
  BOOST_TEST(!contains(cluster.events("round").back()["first"].dump(), "site0"));
  // Its successor knows nothing of the job, and finds the same groups on the disk.
  signal_node(cluster, "site0", SIGKILL);
  BOOST_TEST(launcher.wait() == 0, launcher.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
}

BOOST_AUTO_TEST_CASE(init_takes_an_id_that_repeats_for_the_subject) {
  const Scratch folder;
  for (const int site : {0, 1}) {
    std::string text = "record_id,ward_id,x,y,label\n";
    for (int row = 0; row < 160; ++row) {
      const int person = row / 4;
      text += fmt::format("{},{},{},{},{}\n", 100 * site + person, person % 3, person % 2 * 10 + std::sin(row),
                          std::cos(row * 1.7), row % 4 == 0 && person < 6 ? std::to_string(person % 2) : "");
    }
    folder.write(fmt::format("s{}.csv", site), text);
  }
  BOOST_TEST(
      contains(run_labelmesh({"init", "s0.csv", "s1.csv"}, folder.path()).output, R"(subjects: column "record_id")"));
  const Finished finished = run_labelmesh({"run", "cluster.toml"}, folder.path());
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
  BOOST_TEST(io::Json::parse(folder.read("out/summary.json"))["graph"]["nodes"] <= 16);
  BOOST_TEST(lines_in(folder.read("out/s1/labels.csv")).back().starts_with("139,1,"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
