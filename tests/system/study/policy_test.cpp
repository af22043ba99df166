#include <set>

#include "tests/system/study/study_fixture.hpp"

namespace labelmesh::test {

/// site0 is run by its own people, from a copy of its kit.
struct OwnSite : LongStudy {
  OwnSite() { hand_over(""); }

  /// The hub writes these tables, provisions, and hands over the new kit.
  void hand_over(const std::string& tables) const {
    cluster.configure(address + tables, {by_hand});
    BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file()}).status == 0);
    copy(cluster.folder() / "cluster.kits/site0", cluster.folder() / "home",
         std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
    cluster.folder().write("home/site0.csv", cluster.folder().read("site0.csv"));
  }

  void set_policy(const std::string& text) const { cluster.folder().write("home/site0.policy.toml", text); }
  Running site(const std::string& job = "run") const {
    return Running({"labelmesh", "node", part, "site0", "--job", job});
  }

  Finished steward(const std::string& command, const std::string& option = "") const {
    std::vector<std::string> arguments{command, part, "site0"};
    if (!option.empty()) arguments.push_back(option);
    return run_labelmesh(arguments);
  }

  /// The hub's job fails, both ends give this reason, and the site has sent nothing else.
  void expect_refusal(const std::string& job, const std::string& reason) const {
    remove(cluster.folder() / audit);
    Running own = site(job);
    const Finished hub = run_labelmesh({job, cluster.file()});
    BOOST_TEST(hub.status == 2, hub.errors);
    BOOST_TEST(contains(hub.errors, reason));
    BOOST_TEST(own.wait() == 2);
    BOOST_TEST(contains(own.errors(), reason));
    BOOST_TEST(contains(records(audit, "refused").at(0)["reason"], reason));
    const std::set<std::string> harmless{"hello", "failure", "whereabouts", "greeting", "training outcome"};
    for (const io::Json& sent : records(audit, "sent")) BOOST_TEST(harmless.contains(sent["what"]), sent);
  }

  void expect_success(const std::string& job = "run") const {
    Running own = site(job);
    const Finished hub = run_labelmesh({job, cluster.file()});
    BOOST_TEST(hub.status == 0, hub.errors);
    BOOST_TEST(own.wait() == 0, own.errors());
  }

  std::string address = fmt::format("[server]\naddress = '127.0.0.1:{}'\n", free_port());
  std::string part = cluster.folder() / "home/cluster.toml";
  std::string audit = "home/out/site0/audit.jsonl";
  std::string newcomer = "[[client]]\nname = 'newcomer'\ndata = 'site1.csv'\n";
};

BOOST_FIXTURE_TEST_SUITE(site_policy, OwnSite)

BOOST_AUTO_TEST_CASE(a_hub_gets_nothing_that_the_policy_forbids) {
  set_policy("min_group = 5\njobs = ['run']\nparticipants = ['site1', 'site2']\n");
  expect_success();
  expect_refusal("plan", R"(its policy does not allow "plan")");
  expect_refusal("train", R"(its policy does not allow "train")");
  hand_over("[privacy]\nmin_group = 2\n");
  expect_refusal("run", "its policy asks for groups of at least 5, not 2");
  hand_over(newcomer);
  expect_refusal("run", R"(its policy does not let "newcomer" take part)");
  set_policy("min_group = 5");
  hand_over("[privacy]\ngradients = 'rows'\n");
  expect_refusal("train", R"(privacy.gradients is "rows")");
}

BOOST_AUTO_TEST_CASE(with_no_policy_a_site_takes_nothing_new_unasked) {
  expect_success();
  // The hub has changed only its own file.
  cluster.configure(address + newcomer, {by_hand});
  expect_refusal("run", R"(the site "newcomer" is new)");
  BOOST_TEST(contains(steward("approve").output, "It still waits"));
  BOOST_TEST(contains(steward("approve", "--yes").output, "site1, site2, newcomer"));
  expect_success();

  for (const auto& [tables, reason] : {std::pair{"[privacy]\nmin_group = 1\n", "min_group is 1 and no longer 5"},
                                       {"[data]\nlabel_column = 'x1'\n", "label_column"}}) {
    hand_over(tables);
    expect_refusal("run", reason);
  }
}

BOOST_AUTO_TEST_CASE(a_site_stays_while_a_server_without_a_launcher_takes_in_another) {
  cluster.configure(address, {by_hand, by_hand, by_hand});
  Running server({"labelmesh", "node", cluster.file(), "server", "--stay"});
  Running own = site();
  Running second({"labelmesh", "node", cluster.file(), "site1"});
  Running third({"labelmesh", "node", cluster.file(), "site2"});
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0, server.errors());
  cluster.configure(address + "[[client]]\nname = 'helper'\nstart = 'manual'\n", {by_hand, by_hand, by_hand});
  BOOST_TEST(!again());
  BOOST_TEST(contains(cluster.summary()["error"], R"(the worker "helper" is new)"));
  for (const auto& [file, name] : {std::pair{part, "site0"}, {cluster.file(), "site1"}, {cluster.file(), "site2"}})
    BOOST_TEST(eventually([&, &file = file, name = name] {
      return run_labelmesh({"approve", file, name, "--yes"}).status == 0;
    }));
  BOOST_TEST(again(), server.errors());
  tell({"stop"});
  for (Running* node : {&server, &own, &second, &third}) BOOST_TEST(node->wait() == 0);
}

BOOST_AUTO_TEST_CASE(a_job_waits_for_the_approval_of_each_release_and_says_for_whom) {
  set_policy("approve_releases = true");
  hand_over("[supervision]\npatience = '3s'\nheartbeat_timeout = '1s'\n");
  const auto await_steward = [&](const std::string& job, double seconds, const std::string& decision) {
    Running own = site(job);
    Running hub({"labelmesh", job, cluster.file()});
    BOOST_TEST_REQUIRE(eventually([&] { return bool(contains(hub.errors(), "the job waits for site0")); }),
                       hub.errors());
    let_pass(seconds);
    BOOST_TEST(!hub.status());
    BOOST_TEST(records(audit, "sent").back()["what"] == "site-state");
    BOOST_TEST(contains(steward("approve", decision).output, records(audit, "release").back()["release"]));
    own.wait();
    return Finished{hub.wait(), hub.output(), hub.errors()};
  };
  BOOST_TEST(contains(await_steward("run", 0, "--deny").errors, "at site site0: its steward has declined the release"));
  BOOST_TEST(await_steward("run", 4.5, "--yes").status == 0);
  BOOST_TEST(contains(run_labelmesh({"release", part, "site0", "--output", cluster.folder() / "release"}).output,
                      records(audit, "approved").back()["release"]));
  expect_success();

  auto table = lines("home/site0.csv");
  boost::replace_first(table[100], ",,", ",c0,");
  write_lines("home/site0.csv", table);
  BOOST_TEST(await_steward("run", 0, "--yes").status == 0);
  BOOST_TEST(await_steward("train", 3.5, "--yes").status == 0);
  const std::string story = steward("audit").output;
  for (const auto* line :
       {"refused     its steward has declined", "approved    by its steward", "kind        train",
        "coordinates and labels to server: 1 message", "training share to site1", "ended       converged"})
    BOOST_TEST(contains(story, line));
}

BOOST_AUTO_TEST_CASE(an_audit_log_of_version_1_is_still_told) {
  const Finished told = run_labelmesh({"audit", LABELMESH_SOURCE_DIR "/tests/io/answers/site-v1/cluster.toml", "site"});
  for (const auto* line :
       {"started by  operator@hub", "hello to server: 1 message, 576 bytes", "ended       converged"})
    BOOST_TEST(contains(told.output, line));
}

BOOST_AUTO_TEST_CASE(a_check_is_a_job_like_any_other) {
  cluster.configure("");
  cluster.folder().write("site1.policy.toml", "jobs = ['run']");
  const Finished refused = run_labelmesh({"check", cluster.file()});
  BOOST_TEST(refused.status == 2);
  BOOST_TEST(contains(refused.errors, R"(at site site1: its policy does not allow "check")"));
  BOOST_TEST(!contains(refused.output, "site1 releases"));

  cluster.folder().write("site1.policy.toml", "approve_releases = true");
  Running check({"labelmesh", "check", cluster.file()});
  BOOST_TEST_REQUIRE(eventually([&] { return bool(contains(check.errors(), "The check waits for site1")); }));
  BOOST_TEST(run_labelmesh({"approve", cluster.file(), "site1", "--yes"}).status == 0);
  BOOST_TEST(check.wait() == 0, check.errors());
  BOOST_TEST(records("out/site1/audit.jsonl", "sent").back()["what"] == "findings of the check");
}

BOOST_AUTO_TEST_CASE(a_private_column_stays_at_home_under_any_name) {
  const auto released = [&] {
    const Finished finished = run_labelmesh({"release", part, "site0", "--output", cluster.folder() / "release"});
    return finished.status == 0 ? lines("release/groups.csv").front() : finished.errors;
  };
  set_policy("private_columns = ['X7']");
  BOOST_TEST(released().ends_with(",x5,x6"));
  expect_success();
  BOOST_TEST(contains(cluster.folder().read("out/site1/columns.csv"), "x7,site0,,\n"));
  BOOST_TEST(contains(cluster.folder().read("out/site1/columns.html"), "<bdi>site0</bdi><td><td>missing"));

  const std::string own = "[[client]]\nname = 'site0'\ndata = 'site0.csv'\n";
  cluster.folder().write("home/cluster.toml", own + "rename = { x7 = 'harmless' }");
  BOOST_TEST(released().ends_with(",x5,x6"));
  cluster.folder().write("home/cluster.toml", own + "[data]\nlabel_column = 'x7'\n[job]\ntask = 'regression'");
  BOOST_TEST(contains(released(), "keeps the column of labels private"));
  cluster.folder().write("home/cluster.toml", own);
  set_policy("private_columns = ['x 77']");
  BOOST_TEST(contains(released(), R"(site0.policy.toml: private_columns names "x 77", which is no column)"));
  set_policy("private_colums = ['x7']");
  BOOST_TEST(contains(released(), "site0.policy.toml:1: private_colums is not a known key"));
  set_policy("");
  BOOST_TEST(contains(released(), "site0.policy.toml sets nothing"));
}

BOOST_AUTO_TEST_CASE(the_hub_hears_why_a_file_cannot_be_read_but_none_of_its_cells) {
  auto table = lines("home/site0.csv");
  table[50].replace(table[50].rfind(',') + 1, std::string::npos, "Ms Secret");
  write_lines("home/site0.csv", table);
  Running hub({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("listening"));
  Running own = site();
  BOOST_TEST(hub.wait() == 2);
  BOOST_TEST(
      contains(hub.errors(), "at site site0: its input cannot be used (…: column … holds numbers, but this cell is …"));
  BOOST_TEST(!contains(hub.errors(), "Secret"));
  BOOST_TEST(own.wait() == 2);
  BOOST_TEST(contains(own.errors(), R"(site0.csv:51: column "x7" holds numbers, but this cell is "Ms Secret")"));
}

BOOST_AUTO_TEST_CASE(a_site_that_has_heard_of_a_new_server_refuses_the_old_one) {
  const auto old = cluster.folder() / "old";
  copy(cluster.folder() / "cluster.kits/server", old);
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file(), "--renew", "server"}).status == 0);
  expect_success();
  Running impostor({"labelmesh", "node", old / "cluster.toml", "server"});
  Running own = site();
  BOOST_TEST(own.wait() == 2);
  BOOST_TEST(contains(own.errors(), R"(the certificate of "server" was revoked)"));
}

BOOST_AUTO_TEST_CASE(a_revoked_site_is_shut_out_of_a_running_cluster_at_once) {
  Running launcher = standing();
  Running own = site();
  BOOST_TEST_REQUIRE(tell({"wait"}).status == 0);
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file(), "--revoke", "site0"}).status == 0);
  BOOST_TEST(own.wait(30) == 2);
  BOOST_TEST(contains(own.errors(), "was revoked"));
  BOOST_TEST(!launcher.status());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
