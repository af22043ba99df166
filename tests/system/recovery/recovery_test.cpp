#include <sys/stat.h>

#include "actors/transport/sockets.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/watching.hpp"

namespace labelmesh::test {

struct ThreeSites {
  Running run() const { return Running({"labelmesh", "run", cluster.file()}); }
  Running node(const std::string& name) const { return Running({"labelmesh", "node", cluster.file(), name}); }

  void expect_the_undisturbed_labels(Running& launcher) const {
    BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
    BOOST_TEST(cluster.agreement(expected) >= 0.999);
    BOOST_TEST(cluster.leaves_no_process());
  }

  std::ptrdiff_t count(const std::string& kind, const std::string& field, const std::string& value) const {
    return std::ranges::count_if(cluster.events(kind), [&](const io::Json& event) { return event[field] == value; });
  }

  TestCluster cluster{{.sites = 3, .rows = 1200}};
  std::vector<std::string> expected = cluster.undisturbed_labels();
  std::string slow = slow_rounds;
};

BOOST_FIXTURE_TEST_SUITE(lost_clients, ThreeSites)

BOOST_AUTO_TEST_CASE(a_site_that_never_comes_is_named_and_the_port_is_freed) {
  cluster.configure("[supervision]\npatience = '2s'", {"", by_hand});
  const Finished finished = cluster.run();
  BOOST_TEST(finished.status == 1);
  BOOST_TEST(contains(finished.errors, "site site1 has not come"));
  BOOST_TEST(!exists(cluster.folder() / "out/site0/labels.csv"));
  BOOST_TEST(cluster.leaves_no_process());
  BOOST_CHECK_NO_THROW(actors::listen_on(server_address(cluster)));
}

BOOST_AUTO_TEST_CASE(a_site_that_dies_for_good_before_its_part_ends_the_job_by_name) {
  cluster.configure("[supervision]\nmax_restarts = 0", {by_hand});
  Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("node", {{"name", "site1"}, {"state", "ready"}}));
  signal_node(cluster, "site1", SIGKILL);
  BOOST_TEST(launcher.wait() == 1);
  BOOST_TEST(contains(cluster.summary()["error"], "site1"));
  BOOST_TEST(!exists(cluster.folder() / "out/site2/labels.csv"));
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(a_connection_holds_through_a_stage_that_outlasts_the_heartbeat_timeout) {
  cluster.configure("[supervision]\nheartbeat_timeout = '1s'");
  const std::string rows = cluster.folder().read("site1.csv");
  remove(cluster.folder() / "site1.csv");
  mkfifo((cluster.folder() / "site1.csv").c_str(), 0600);
  Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("node", {{"name", "site1"}, {"state", "ready"}}));
  let_pass(2.5);
  cluster.folder().write("site1.csv", rows);
  expect_the_undisturbed_labels(launcher);
  BOOST_TEST(cluster.summary()["restarts"] == 0);
  BOOST_TEST(count("node", "state", "ready") == 3);
}

BOOST_AUTO_TEST_CASE(a_site_that_is_alive_but_blocked_on_its_file_is_named) {
  cluster.configure("[supervision]\nheartbeat_timeout = '1s'\npatience = '2s'");
  remove(cluster.folder() / "site1.csv");
  mkfifo((cluster.folder() / "site1.csv").c_str(), 0600);
  const Finished finished = cluster.run();
  BOOST_TEST(finished.status == 1);
  BOOST_TEST(contains(finished.errors, "site site1 is connected but has made no progress"));
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(a_restarted_client_gets_its_share_again_and_works) {
  cluster.configure(slow + "[coding]\nk = 2", {"delay = '1h'"});
  Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("round"));
  signal_node(cluster, "site1", SIGKILL);
  expect_the_undisturbed_labels(launcher);
  BOOST_TEST(cluster.summary()["restarts"] == 1);
  BOOST_TEST(count("share", "node", "site1") == 2);
  BOOST_TEST(contains(cluster.events("round").back()["first"].dump(), "site1"));
}

BOOST_AUTO_TEST_CASE(the_job_goes_on_over_the_survivors_and_then_on_the_server_alone) {
  expected = cluster.undisturbed_labels("[privacy]\nsites_see = 'nothing'");
  cluster.configure(slow +
                    "[privacy]\nsites_see = 'nothing'\n[supervision]\nmax_restarts = 0\n"
                    "[[client]]\nname = 'w0'\n[[client]]\nname = 'w1'\ndelay = '1h'\n[[client]]\nname = 'w2'");
  Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("round"));
  for (const auto* worker : {"w0", "w2"}) signal_node(cluster, worker, SIGKILL);
  BOOST_TEST_REQUIRE(cluster.await("encoded", {{"reason", "too few holders are left"}, {"n", 1}}));
  signal_node(cluster, "w1", SIGKILL);
  expect_the_undisturbed_labels(launcher);
  BOOST_TEST(cluster.events("round").back()["first"][0]["node"] == "server");
}

BOOST_AUTO_TEST_CASE(a_worker_that_joins_mid_job_gets_work) {
  cluster.configure("[[client]]\nname = 'late'\nstart = 'manual'\n[coding]\nk = 3", {"delay = '1h'"});
  Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("share"));
  const Running worker = node("late");
  expect_the_undisturbed_labels(launcher);
  BOOST_TEST(contains(cluster.events("round").back()["first"].dump(), "late"));
}

BOOST_AUTO_TEST_CASE(a_site_that_was_away_at_delivery_gets_its_labels_when_it_returns) {
  cluster.configure(slow, {by_hand});
  Running launcher = run();
  {
    const Running site = node("site0");
    BOOST_TEST_REQUIRE(cluster.await("round"));
  }
  BOOST_TEST_REQUIRE(cluster.await("stage", {{"stage", "delivery"}}));
  BOOST_TEST(!exists(cluster.folder() / "out/site0/labels.csv"));
  Running returned = node("site0");
  expect_the_undisturbed_labels(launcher);
  BOOST_TEST(returned.wait() == 0);
}

BOOST_AUTO_TEST_CASE(wrong_numbers_change_no_label_and_their_sender_is_set_aside) {
  for (const std::string how : {"nan", "infinity", "plausible"}) {
    cluster.configure("[coding]\nk = 3", {"", "corrupt = '" + how + "'"});
    Running launcher = run();
    expect_the_undisturbed_labels(launcher);
    BOOST_TEST(cluster.agreement(expected) == 1);
    BOOST_TEST(contains(launcher.errors(), "site1 sent a wrong product"));
    BOOST_TEST(count("wrong", "node", "site1") == std::ssize(cluster.events("wrong")));
    BOOST_TEST(count("node", "state", "distrusted") == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_stopped_client_does_not_make_the_server_grow) {
  // Rounds go on for ever, and the server never learns that the client has stalled.
  cluster.configure(
      "[propagation]\nsolver = 'descent'\nstep = 1e-9\ntolerance = 0\nmax_rounds = 10000000\n"
      "[supervision]\nheartbeat_timeout = '1h'",
      {"delay = '1ms'", "delay = '1ms'"});
  const Running launcher(run_for_weighing(cluster));
  // By then, the monitor's history of rounds has its full size.
  BOOST_TEST_REQUIRE(cluster.await("round", {{"round", 1000}}));
  BOOST_TEST_REQUIRE(signal_node(cluster, "site2", SIGSTOP));
  const pid_t server = cluster.pid_of("server");
  const double before = resident_megabytes(server);
  const auto rounds_before = cluster.events("round").size();
  let_pass(long_tests() ? 60 : 1);
  // Its iterates of so many rounds come to more than 4 MB.
  while (cluster.events("round").size() < rounds_before + 1000 && cluster.pid_of("server") == server) let_pass(0.5);
  BOOST_TEST_MESSAGE(fmt::format("{:.1f} MB, then {:.1f} MB after {} rounds", before, resident_megabytes(server),
                                 cluster.events("round").size() - rounds_before));
  BOOST_TEST(resident_megabytes(server) < before + 2);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(lost_server, ThreeSites)

BOOST_AUTO_TEST_CASE(a_crashed_or_stalled_server_resumes_to_the_same_labels) {
  for (const int signal : {SIGKILL, SIGSTOP}) {
    remove_all(cluster.folder() / "out");
    cluster.configure(slow + "[supervision]\ncheckpoint_interval = '1ms'\nheartbeat_timeout = '700ms'");
    Running launcher = run();
    BOOST_TEST_REQUIRE(eventually([&] { return exists(cluster.folder() / "out/.checkpoints/solver"); }));
    signal_node(cluster, "server", signal);
    expect_the_undisturbed_labels(launcher);
    BOOST_TEST(cluster.summary()["resumed"] == (io::Json{"agreement", "completion", "graph", "solver"}));
    BOOST_TEST(!exists(cluster.folder() / "out/.checkpoints"));
  }
}

BOOST_AUTO_TEST_CASE(the_encoder_the_decoder_or_the_server_actor_may_crash_in_mid_propagation) {
  for (const std::string actor : {"encoder", "decoder", "server"}) {
    remove_all(cluster.folder() / "out");
    // Each round waits for site0, so the job stays in propagation until that is let go.
    cluster.configure("[coding]\nk = 3", {"delay = '1s'"});
    Running launcher = run();
    const auto tell = [&](const std::string& command) {
      return run_labelmesh({"monitor", cluster.file(), "-c", command});
    };
    BOOST_TEST_REQUIRE(cluster.await("round"));
    tell("crash server/" + actor);
    BOOST_TEST_REQUIRE(cluster.await("actor", {{"actor", actor}, {"restarts", 1}}));
    tell("slow site0 0s");
    expect_the_undisturbed_labels(launcher);
    const auto starts = cluster.events("actor");
    const auto restart = std::ranges::find_if(starts, [](const io::Json& start) { return start["restarts"] == 1; });
    BOOST_TEST(cluster.events("round").back()["time"] > restart->at("time"), actor);
    BOOST_TEST(cluster.summary()["restarts"] == 1, actor);
    BOOST_TEST(cluster.summary().contains("resumed") == (actor == "server"), actor);
    if (actor != "server") BOOST_TEST(count("node", "state", "down") == 0, actor << " took the connections with it");
  }
}

BOOST_AUTO_TEST_CASE(a_server_killed_for_good_leaves_no_process_and_resumes_unless_something_changed) {
  const std::string rows = cluster.folder().read("site2.csv");
  for (const std::string change : {"nothing", "setting", "data"}) {
    remove_all(cluster.folder() / "out");
    cluster.configure(slow + "[supervision]\nmax_restarts = 0");
    Running launcher = run();
    BOOST_TEST_REQUIRE(eventually([&] { return exists(cluster.folder() / "out/.checkpoints/graph"); }));
    signal_node(cluster, "server", SIGKILL);
    BOOST_TEST(launcher.wait() == 1);
    BOOST_TEST(contains(cluster.summary()["error"], "server was ended by signal 9"));
    BOOST_TEST(cluster.leaves_no_process());

    cluster.configure(change == "setting" ? "[graph]\nneighbours = 11" : "");
    if (change == "data") cluster.folder().write("site2.csv", rows.substr(0, rows.rfind('\n', rows.size() - 2) + 1));
    BOOST_TEST_REQUIRE(cluster.run().status == 0);
    BOOST_TEST(cluster.summary().contains("resumed") == (change == "nothing"), change);
  }
}

BOOST_AUTO_TEST_CASE(an_aborted_job_stays_aborted_even_if_the_server_then_crashes) {
  cluster.configure("[coding]\nk = 3", {"delay = '1h'"});
  Running launcher({"labelmesh", "run", "--stay", cluster.file()});
  BOOST_TEST_REQUIRE(eventually([&] { return exists(cluster.folder() / "out/.checkpoints/graph"); }));
  BOOST_TEST_REQUIRE(run_labelmesh({"monitor", cluster.file(), "-c", "abort"}).status == 0);
  BOOST_TEST_REQUIRE(cluster.await("finished"));
  let_pass(0.2);
  signal_node(cluster, "server", SIGKILL);
  BOOST_TEST_REQUIRE(cluster.await("listening", {{"restarts", 1}}));
  BOOST_TEST(run_labelmesh({"monitor", cluster.file(), "-c", "wait ready", "-c", "stop"}).status == 0);
  BOOST_TEST(launcher.wait() == 1);
  BOOST_TEST(cluster.summary()["status"] == "aborted");
  BOOST_TEST(cluster.events("start").size() == 1U);
  BOOST_TEST(!exists(cluster.folder() / "out/.checkpoints"));
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(a_killed_launcher_leaves_no_process_not_even_a_stopped_one) {
  cluster.configure(slow);
  const Running launcher = run();
  BOOST_TEST_REQUIRE(cluster.await("round"));
  BOOST_TEST_REQUIRE(signal_node(cluster, "site0", SIGSTOP));
  launcher.signal(SIGKILL);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(nodes_started_by_hand_join_in_any_order_and_outlive_their_server) {
  cluster.configure(slow);
  Running first = node("site2");
  Running second = node("site0");
  std::optional<Running> third;
  {
    const Running server = node("server");
    BOOST_TEST_REQUIRE(cluster.await("listening"));
    third.emplace(std::vector<std::string>{"labelmesh", "node", cluster.file(), "site1"});
    BOOST_TEST_REQUIRE(eventually([&] { return exists(cluster.folder() / "out/.checkpoints/graph"); }));
  }
  Running server = node("server");
  expect_the_undisturbed_labels(server);
  BOOST_TEST(cluster.summary().contains("resumed"));
  for (Running* site : {&first, &second, &*third}) BOOST_TEST(site->wait() == 0);
}

BOOST_AUTO_TEST_CASE(a_client_gives_up_on_a_server_that_never_comes_unless_told_to_wait) {
  cluster.configure("[supervision]\npatience = '200ms'");
  Running patient({"labelmesh", "node", "--wait", cluster.file(), "site0"});
  Running site = node("site1");
  BOOST_TEST(site.wait() == 1);
  BOOST_TEST(contains(site.errors(), "cannot reach the server"));
  BOOST_TEST(patient.wait(0.5) == -1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
