#include "tests/support/checks.hpp"
#include "tests/system/hosts/test_hosts.hpp"

namespace labelmesh::test {

struct OverSsh {
  void expect_the_local_labels(const TestHosts& hosts, Running& launcher) const {
    BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
    BOOST_TEST(!exists(cluster.folder() / "out/site0"));
    hosts.fetch_results();
    BOOST_TEST(cluster.agreement(expected) >= 0.999);
    BOOST_TEST(cluster.leaves_no_process());
  }

  TestCluster cluster{{.sites = TestHosts::count, .rows = 1200}};
  std::vector<std::string> expected = cluster.undisturbed_labels();
};

BOOST_FIXTURE_TEST_SUITE(over_ssh, OverSsh, *boost::unit_test::precondition(can_make_hosts))

BOOST_AUTO_TEST_CASE(three_hosts_with_only_their_data_give_the_labels_of_a_local_run) {
  const TestHosts hosts(cluster);
  cluster.configure("", TestHosts::lines());
  Running launcher = hosts.labelmesh({"run", cluster.file()});
  expect_the_local_labels(hosts, launcher);
  BOOST_TEST(contains(launcher.errors(), "site2: wrote"));
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(hosts.folder_of(0)), {}) == 2);
  BOOST_TEST(exists(hosts.folder_of(0) / "site-groups/site0.groups"));
}

BOOST_AUTO_TEST_CASE(so_they_do_at_20_ms_delay_and_1_percent_loss) {
  const TestHosts hosts(cluster, {.delay_ms = 20, .loss_percent = 1});
  cluster.configure("", TestHosts::lines());
  Running launcher = hosts.labelmesh({"run", cluster.file()});
  expect_the_local_labels(hosts, launcher);
  for (const auto& round : cluster.events("round")) BOOST_TEST(round["seconds"] > 0.039);
  const std::string counters = hosts.on_hub("nft list table inet faults | grep -o 'packets [0-9]*'");
  BOOST_TEST(counters != "packets 0\npackets 0\n");
  BOOST_TEST_MESSAGE(fmt::format("{} s, and dropped {}", cluster.summary()["seconds"]["total"].dump(), counters));
}

BOOST_AUTO_TEST_CASE(settings_meant_for_interactive_logins_change_nothing) {
  const TestHosts hosts(cluster);
  hosts.files().write("ssh_config", hosts.files().read("ssh_config") + fmt::format(R"(
      RemoteCommand tmux attach
      RequestTTY force
      SessionType none
      StdinNull yes
      ForkAfterAuthentication yes
      LocalForward 127.0.0.1:8888 127.0.0.1:8888
      ExitOnForwardFailure yes
      ControlMaster auto
      ControlPersist 10
      ControlPath {}/master-%h
      )",
                                                                                   hosts.files().path().string()));
  cluster.configure("", TestHosts::lines());
  Running launcher = hosts.labelmesh({"run", cluster.file()});
  expect_the_local_labels(hosts, launcher);
  BOOST_TEST(!exists(hosts.files() / "master-10.77.0.10"));
}

BOOST_AUTO_TEST_CASE(a_silent_address_of_the_server_leaves_time_for_its_other_one) {
  const TestHosts hosts(cluster);
  hosts.on_hub("ip address add 10.77.0.9/24 dev br0; nft add element inet faults cut { 10.77.0.9 }");
  cluster.configure("[server]\naddress = 'hub:4710'\nlisten = '0.0.0.0:4710'", TestHosts::lines());
  Running check = hosts.labelmesh({"check", cluster.file()});
  BOOST_TEST(check.wait() == 0, check.errors());
  BOOST_TEST(contains(check.output(), "site2 reaches the server at hub:4710"));
}

BOOST_AUTO_TEST_CASE(names_and_paths_reach_the_remote_shell_as_text) {
  const TestHosts hosts(cluster);
  const std::string odd = R"(a 'b" $HOME `echo c`; \ ! * é=)";
  create_symlink(std::filesystem::path(LABELMESH_PROGRAM), hosts.files() / odd);
  // The hosts have no folder of this name, so paths start at the login's home.
  const auto file = cluster.folder().write(
      odd + "/" + odd + ".toml",
      fmt::format("[job]\noutput = '{0}/results'\n[[client]]\nname = '''{1}'''\ndata = '{0}/site0.csv'\ngroups = "
                  "'{0}/odd.groups'\n{2}program = "
                  "'''{3}'''\n",
                  cluster.folder().path().string(), odd, TestHosts::lines()[0], (hosts.files() / odd).string()));
  Running launcher = hosts.labelmesh({"run", file});
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  BOOST_TEST(exists(hosts.folder_of(0) / "results" / odd / "labels.csv"));
}

BOOST_AUTO_TEST_CASE(remote_nodes_end_with_a_killed_launcher_even_when_stopped) {
  const TestHosts hosts(cluster);
  cluster.configure(slow_rounds, TestHosts::lines());
  const Running launcher = hosts.labelmesh({"run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("round"));
  BOOST_TEST_REQUIRE(signal_node(cluster, "site1", SIGSTOP));
  launcher.signal(SIGKILL);
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_CASE(a_killed_node_and_a_host_that_was_cut_off_come_back) {
  const TestHosts hosts(cluster);
  cluster.configure(std::string(slow_rounds) + "[supervision]\nheartbeat_timeout = '700ms'", TestHosts::lines());
  Running launcher = hosts.labelmesh({"run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("round"));
  BOOST_TEST_REQUIRE(signal_node(cluster, "site0", SIGKILL));
  hosts.cut_off(2);
  BOOST_TEST_REQUIRE(cluster.await("restart_wanted", {{"node", "site2"}}));
  hosts.heal();
  expect_the_local_labels(hosts, launcher);
  // The process that was cut off may be back before its successor, which the summary then does not count.
  BOOST_TEST(cluster.await("node", {{"name", "site0"}, {"state", "ready"}, {"process_restarts", 1}}));
  BOOST_TEST(contains(launcher.errors(), "site2 was ended by signal 9; restarting it"));
}

BOOST_AUTO_TEST_CASE(a_host_that_cannot_be_used_ends_the_run_with_the_remedy_and_no_prompt) {
  const TestHosts hosts(cluster);
  const auto errors = [&](const std::vector<std::string>& lines) {
    cluster.configure("", {lines[0]});
    Running launcher = hosts.labelmesh({"run", cluster.file()});
    BOOST_TEST(launcher.wait() == 1);
    BOOST_TEST(cluster.leaves_no_process());
    return launcher.errors();
  };
  BOOST_TEST(contains(errors(TestHosts::lines("program = 'no-such-program'")), "install labelmesh there"));
  const auto chatty = hosts.files().write("chatty", "#!/bin/sh\necho\nexec no-such-program\n");
  permissions(chatty, std::filesystem::perms::owner_all);
  BOOST_TEST(
      contains(errors(TestHosts::lines(fmt::format("program = '{}'", chatty.string()))), "install labelmesh there"));
  BOOST_TEST(contains(errors(TestHosts::lines("program = 'false'")), "gives a shell"));
  hosts.files().write("user_key.pub", "");
  BOOST_TEST(contains(errors(TestHosts::lines()), "ssh-copy-id root@10.77.0.10"));
  // With a second key, the host ends the login for too many attempts.
  hosts.files().write("ssh_config",
                      hosts.files().read("ssh_config") +
                          fmt::format("LogLevel QUIET\nIdentityFile {}\n", (hosts.files() / "host_key").string()));
  const std::string too_many = errors(TestHosts::lines());
  BOOST_TEST(contains(too_many, "Too many authentication failures); ssh must log in without a password"));
  hosts.files().write("known_hosts", "");
  BOOST_TEST(contains(errors(TestHosts::lines()), "check its host key"));
}

BOOST_AUTO_TEST_CASE(check_visits_each_host) {
  const TestHosts hosts(cluster);
  cluster.configure("", TestHosts::lines());
  Running sound = hosts.labelmesh({"check", cluster.file()});
  BOOST_TEST(sound.wait() == 0, sound.errors());
  for (const auto* part : {"site2 reaches the server at 10.77.0.1:", "groups of 399 subjects",
                           "10.77.0.12 has labelmesh", "same site key", "3 classes"})
    BOOST_TEST(contains(sound.output(), part));

  const auto older = hosts.files().write("older", "#!/bin/sh\necho '{\"version\": \"0.0.1\", \"time\": 1000}'\n");
  permissions(older, std::filesystem::perms::owner_all);
  remove(hosts.folder_of(1) / "site1.csv");
  auto lines = TestHosts::lines();
  lines[0] += fmt::format("program = '{}'", older.string());
  cluster.configure("[server]\naddress = '127.0.0.1:4710'", lines);
  Running unsound = hosts.labelmesh({"check", cluster.file()});
  BOOST_TEST(unsound.wait() == 2);
  for (const auto* part :
       {"has labelmesh 0.0.1", "set both clocks", "on root@10.77.0.11: cannot read", "site2 cannot reach the server"})
    BOOST_TEST(contains(unsound.errors(), part));
}

BOOST_AUTO_TEST_CASE(peers_train_across_hosts_and_with_one_on_the_hub) {
  const TestHosts hosts(cluster);
  auto lines = TestHosts::lines();
  lines[0].clear();
  cluster.configure("", lines);
  Running launcher = hosts.labelmesh({"train", cluster.file()});
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  hosts.fetch_results();
  for (const std::string site : {"site0", "site1", "site2"})
    BOOST_TEST(exists(cluster.folder() / "out" / site / "model.json"));
  BOOST_TEST(cluster.leaves_no_process());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
