#include "io/answers/answers.hpp"
#include "io/data/array.hpp"
#include "io/data/site_data.hpp"
#include "tests/support/study.hpp"
#include "tests/system/study/study_fixture.hpp"

namespace labelmesh::test {
BOOST_FIXTURE_TEST_SUITE(standing_study, LongStudy)

BOOST_AUTO_TEST_CASE(each_job_reads_the_files_as_they_are_then) {
  Running launcher = standing();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  const std::int64_t first_bytes = cluster.summary()["bytes"]["received"];

  auto table = lines("site0.csv");
  const std::string gone = table.back().substr(0, table.back().find(','));
  table.pop_back();
  const std::string labelled = table[100].substr(0, table[100].find(','));
  boost::replace_first(table[100], ",,", ",rare,");
  write_lines("site0.csv", table);
  BOOST_TEST_REQUIRE(again(), launcher.errors());
  const std::string results = cluster.folder().read("out/site0/labels.csv");
  BOOST_TEST(!contains(results, gone));
  BOOST_TEST(contains(results, labelled + ",rare,1.0000,given"));
  BOOST_TEST(!cluster.summary().contains("reused"));

  BOOST_TEST_REQUIRE(again());
  BOOST_TEST(cluster.summary()["reused"] == true);
  BOOST_TEST(cluster.summary()["changed"] == 0);
  BOOST_TEST(cluster.summary()["bytes"]["received"] < first_bytes, "each job counts its own bytes");
  BOOST_TEST(contains(cluster.summary()["started_by"], "console"));
}

BOOST_AUTO_TEST_CASE(an_array_that_is_saved_again_in_place_while_its_site_waits_is_taken_whole) {
  const auto save = [&](Index first, Index count) {
    const Matrix rows = cluster.rows().middleRows(first, count);
    std::string labels;
    for (Index row = first; row < first + count; ++row) labels += row % 10 == 0 ? fmt::format("c{}\n", row % 3) : "\n";
    cluster.folder().write("own.npy",
                           io::npy_header("<f4", count, rows.cols()) +
                               std::string(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(float)));
    cluster.folder().write("own.labels", labels);
  };
  cluster.folder().write("cluster.toml", "[[client]]\nname = 'own'\ndata = 'own.npy'\nlabels = 'own.labels'\n");
  // The same size, with each place taken by a row of another class; and then a shorter file.
  for (const auto& [first, count] : {std::pair{1, 899}, {2, 870}}) {
    save(0, 899);
    Running launcher({"labelmesh", "run", cluster.file(), "--paused"});
    BOOST_TEST_REQUIRE(eventually([&] { return bool(contains(launcher.errors(), "own: releases")); }));
    save(first, count);
    BOOST_TEST_REQUIRE(tell({"resume"}).status == 0);
    BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
    const auto found = parse_columns(cluster.folder().read("out/own/labels.csv")).at("label");
    BOOST_TEST_REQUIRE(std::ssize(found) == count);
    Index right = 0;
    for (Index row = 0; row < count; ++row) right += found[row] == fmt::format("c{}", (first + row) % 3);
    BOOST_TEST(right > 0.95 * count);
    BOOST_TEST(cluster.summary()["restarts"] == 0);
    for (const auto* folder : {"out", "site-groups"}) remove_all(cluster.folder() / folder);
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_changes_under_a_job_counts_from_the_next_one_on) {
  const auto expected = cluster.undisturbed_labels();
  cluster.configure("[coding]\nk = 3", {"delay = '1h'"});
  Running launcher({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("share", {{"node", "site1"}}));
  cluster.folder().write("site1.csv", "");
  BOOST_TEST_REQUIRE(tell({"drain site0"}).status == 0);
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
}

BOOST_AUTO_TEST_CASE(a_job_that_fails_leaves_the_cluster_up) {
  cluster.configure("[supervision]\nmax_restarts = 0");
  Running launcher = standing();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  const std::string table = cluster.folder().read("site1.csv");
  cluster.folder().write("site1.csv", "");
  BOOST_TEST(!again());
  BOOST_TEST(contains(cluster.summary()["error"], "at site site1: its input cannot be used (… is empty"));
  cluster.folder().write("site1.csv", table);
  BOOST_TEST_REQUIRE(again(), launcher.errors());

  const auto console = cluster.folder().write(
      "console.toml", cluster.folder().read("cluster.toml") + "[privacy]\nkits = 'cluster.kits'");
  cluster.folder().write("cluster.toml", "[[client]\n");
  BOOST_TEST(contains(run_labelmesh({"monitor", console, "-c", "start"}).errors, "cluster.toml:1"));
  cluster.configure("[supervision]\nmax_restarts = 0");

  signal_node(cluster, "site2", SIGKILL);
  BOOST_TEST_REQUIRE(eventually([&] { return bool(contains(launcher.errors(), "the next job starts it again")); }));
  BOOST_TEST_REQUIRE(again(), launcher.errors());
  BOOST_TEST(cluster.accuracy() > 0.95);
  BOOST_TEST(records("out/history.jsonl").size() == 3U);
}

BOOST_AUTO_TEST_CASE(a_server_that_dies_between_jobs_comes_back_and_waits_for_the_next) {
  Running launcher = standing();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  signal_node(cluster, "server", SIGKILL);
  BOOST_TEST_REQUIRE(cluster.await("listening", {{"restarts", 1}}));
  BOOST_TEST_REQUIRE(tell({"wait ready"}).status == 0);
  BOOST_TEST(cluster.events("start").size() == 1U);
  BOOST_TEST(again(), launcher.errors());
  BOOST_TEST(records("out/history.jsonl").size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_site_joins_and_another_leaves_between_jobs) {
  const auto list = [&](std::initializer_list<int> sites) {
    std::string text;
    for (const int site : sites) text += fmt::format("[[client]]\nname = 'site{0}'\ndata = 'site{0}.csv'\n", site);
    cluster.folder().write("cluster.toml", text);
  };
  const auto sites = [&] {
    std::string names;
    for (const io::Json summary = cluster.summary(); const auto& site : summary["sites"]) names += site["name"];
    return names;
  };
  list({0, 1});
  Running launcher = standing();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  list({0, 1, 2});
  BOOST_TEST_REQUIRE(again(), launcher.errors());
  BOOST_TEST(sites() == "site0site1site2");
  BOOST_TEST(cluster.accuracy() > 0.95);
  list({0, 2});
  BOOST_TEST_REQUIRE(again(), launcher.errors());
  BOOST_TEST(sites() == "site0site2");
  BOOST_TEST(cluster.pid_of("site1") == 0);
  tell({"stop"});
  BOOST_TEST(launcher.wait() == 0);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(answers_reach_the_results_on_the_graph_of_the_last_job) {
  cluster.configure("[propagation]\nlearners = 'graph'");
  auto table = lines("site0.csv");
  boost::replace_first(table[1], ",c0,", ",c1,");
  write_lines("site0.csv", table);
  Running launcher = standing();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  const auto before = cluster.labels();
  const std::string doubted = TestCluster::id_of(0) + ",check label";
  BOOST_TEST_REQUIRE(contains(cluster.folder().read("out/site0/review.csv"), doubted));

  // The wrong label is confirmed, and twenty rows of the class c2 get a class of their own.
  const auto settings = config::load_cluster(cluster.file());
  const io::SiteData data(settings.clients[0], settings);
  const auto file = settings.answers_file(settings.clients[0]);
  io::append_answer(file, {data.marks().mark(0), "c1", "c1", io::Reason::check_label});
  for (RowId row = 32; row < 92; row += 3) io::append_answer(file, {data.marks().mark(row), "new"});
  BOOST_TEST_REQUIRE(again(), launcher.errors());
  BOOST_TEST(cluster.summary()["reused"] == true);
  BOOST_TEST(!contains(cluster.folder().read("out/site0/review.csv"), doubted));
  BOOST_TEST(lines("site0.csv") == table);

  const auto after = cluster.labels();
  Index changed = 0;
  for (Index row = 0; row < cluster.rows().rows(); ++row)
    changed += cluster.site_of(row) == 1 && after[row] != before[row];
  BOOST_TEST(changed > 20);
  BOOST_TEST(records("out/site1/history.jsonl").back()["changed"] == changed);
  BOOST_TEST(cluster.summary()["sites"][1]["changed"] == (changed + 2) / 5 * 5);
  BOOST_TEST(records("out/history.jsonl").back()["estimate"]["accuracy"] == cluster.summary()["estimate"]["accuracy"]);

  tell({"stop"});
  BOOST_TEST(launcher.wait() == 0);
  BOOST_TEST(contains(launcher.output(), "labels since the last run"));
  BOOST_TEST_REQUIRE(cluster.run().status == 0);
  BOOST_TEST(cluster.agreement(after) >= 0.99, "a fresh run agrees");
}

BOOST_AUTO_TEST_CASE(nodes_that_were_started_for_other_jobs_say_so_at_once) {
  cluster.configure("[supervision]\npatience = '1h'", {by_hand, by_hand, by_hand});
  Running server({"labelmesh", "node", cluster.file(), "server", "--job", "train"});
  BOOST_TEST_REQUIRE(cluster.await("listening"));
  const Finished site = run_labelmesh({"node", cluster.file(), "site0"});
  BOOST_TEST(site.status == 2);
  BOOST_TEST(contains(site.errors, "start it with --job train"));
  BOOST_TEST(server.wait() == 2);
  BOOST_TEST(contains(server.errors(), R"("site0" was started for another)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
