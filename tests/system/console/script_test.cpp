#include <csignal>

#include "config/cluster.hpp"
#include "tests/system/console/standing_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(console_scripts)

BOOST_AUTO_TEST_CASE(status_keeps_the_contract_and_waits_for_a_run_that_starts_later) {
  const TestCluster cluster;
  Running early({"labelmesh", "monitor", cluster.file(), "--timeout", "30", "-c", "status", "--json"});
  const StandingCluster standing(cluster);
  BOOST_TEST_REQUIRE(early.wait() == 0, early.errors());
  const auto before = io::Json::parse(early.output());
  BOOST_TEST(before["stage"] == "starting");
  BOOST_TEST(before["round"] == 0);

  standing.ask("resume");
  const auto after = standing.ask("wait");
  BOOST_TEST(after["stage"] == "finished");
  BOOST_TEST(after["round"] == cluster.summary()["rounds"]);
  BOOST_TEST_REQUIRE(after["nodes"].size() == 5U);
  BOOST_TEST(after["nodes"][3]["name"] == "site3");
  BOOST_TEST(after["nodes"][3]["state"] == "ready");
  BOOST_TEST(after["nodes"][3]["pid"] == cluster.pid_of("site3"));
  BOOST_TEST(standing.ask("rounds 1")["rounds"][0]["residual"] == cluster.events("round").back()["residual"]);
  BOOST_TEST(standing.ask("latency")["rounds"]["count"] == after["round"]);
  BOOST_TEST(contains(standing.tell("logs server").output, "propagation took"));
  BOOST_TEST(contains(standing.tell("events 99").output, "an operator: resume"));
  BOOST_TEST(contains(standing.tell("top").output, "converged"));
}

BOOST_AUTO_TEST_CASE(the_exit_status_tells_a_wrong_command_from_a_failure) {
  const TestCluster cluster({.sites = 3, .rows = 300});
  StandingCluster standing(cluster);
  for (const auto& [command, status, words] : {std::tuple{"statsu", 2, "help lists them"},
                                               {"slow site0", 2, "slow NODE DELAY"},
                                               {"slow site0 soon", 2, "200ms"},
                                               {"crash site9", 2, "site0, site1, site2"},
                                               {"set k 4", 2, "from 1 to 3"},
                                               {"set k 1.5", 2, "whole number"},
                                               {"rounds -1", 2, "whole number"},
                                               {"start", 1, "abort it first"}}) {
    const Finished finished = standing.tell(command);
    BOOST_TEST(finished.status == status, command);
    BOOST_TEST(contains(finished.errors, words));
  }
  standing.ask("abort");
  BOOST_TEST(standing.tell("wait").status == 1);
  standing.ask("stop");
  BOOST_TEST(standing.launcher.wait() == 1);
  const Finished alone = run_labelmesh({"monitor", cluster.file(), "--timeout", "0.2", "-c", "status"});
  BOOST_TEST(alone.status == 1);
  BOOST_TEST(contains(alone.errors, "cannot reach the server"));
}

BOOST_AUTO_TEST_CASE(a_script_on_standard_input_runs_the_job_again_and_ends_at_its_first_failure) {
  const TestCluster cluster;
  const StandingCluster standing(cluster);
  const auto script =
      cluster.folder().write("drill", "# twice\r\nresume\r\nwait\n\ndrain site4\nstart\nwait\nnonsense\nstop\n");
  Running console({"sh", "-c", standing.console_command() + " --json < " + script.string()});
  BOOST_TEST(console.wait() == 2);
  BOOST_TEST(std::ranges::count(console.output(), '\n') == 6);
  const auto status = standing.ask("status");
  BOOST_TEST(status["state"] == "converged");
  BOOST_TEST(status["coding"]["n"] == 4);
  BOOST_TEST(status["nodes"][4]["state"] == "drained");
  BOOST_TEST(status["nodes"][0]["rounds"] == status["round"]);
}

BOOST_AUTO_TEST_CASE(a_restarted_monitor_knows_all_that_went_before) {
  const TestCluster cluster({.sites = 3, .rows = 300});
  const StandingCluster standing(cluster);
  standing.ask("restart site1");
  BOOST_TEST_REQUIRE(cluster.await("node", {{"name", "site1"}, {"state", "ready"}, {"process_restarts", 1}}));
  standing.ask("resume");
  const auto before = standing.ask("wait");
  standing.tell("crash server/monitor");
  BOOST_TEST_REQUIRE(cluster.await("actor", {{"actor", "monitor"}, {"restarts", 1}}));
  BOOST_TEST(standing.ask("status")["round"] == before["round"]);
  const auto processes = standing.ask("tree")["processes"];
  BOOST_TEST((processes[0]["actors"].back() == io::Json{{"name", "monitor"}, {"restarts", 1}}));
  BOOST_TEST(processes[2]["restarts"] == 1);
}

BOOST_AUTO_TEST_CASE(consoles_that_stall_or_die_hold_up_neither_the_job_nor_each_other) {
  const TestCluster cluster;
  Running launcher({"labelmesh", "run", cluster.file(), "--paused"});
  const std::vector<std::string> watch{"labelmesh", "monitor",    cluster.file(), "--timeout", "30",
                                       "-c",        "wait ready", "-c",           "wait"};
  std::array<Running, 3> consoles{Running(watch), Running(watch), Running(watch)};
  for (const Running& console : consoles) BOOST_TEST_REQUIRE(eventually([&] { return !console.output().empty(); }));
  consoles[0].signal(SIGSTOP);
  consoles[1].signal(SIGKILL);
  BOOST_TEST(run_labelmesh({"monitor", cluster.file(), "-c", "resume"}).status == 0);
  BOOST_TEST(launcher.wait() == 0);
  BOOST_TEST(cluster.summary()["restarts"] == 0);
  BOOST_TEST(consoles[2].wait() == 0, consoles[2].errors());
  BOOST_TEST(contains(consoles[2].output(), "converged"));
}

BOOST_AUTO_TEST_CASE(a_console_elsewhere_needs_the_address_and_a_consoles_kit_only) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  const StandingCluster standing(cluster);
  const Scratch elsewhere;
  const auto file = elsewhere.write("cluster.toml", cluster.folder().read("cluster.toml"));
  const auto attach_as = [&](const char* name) {
    const auto kit = config::load_cluster(file).kits / "console";
    remove_all(kit);
    create_directories(kit);
    copy(config::load_cluster(cluster.file()).kits / name, kit);
    return run_labelmesh({"monitor", file, "--server", cluster.events("listening").at(0)["address"], "-c", "nodes"});
  };
  BOOST_TEST(contains(attach_as("console").output, "site1"));
  const Finished as_site = attach_as("site0");
  BOOST_TEST(as_site.status == 2);
  BOOST_TEST(contains(as_site.errors, "not that of a console"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
