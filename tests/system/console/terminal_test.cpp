#include <csignal>
#include <regex>

#include "tests/system/console/standing_cluster.hpp"
#include "tests/system/console/terminal_window.hpp"

namespace labelmesh::test {
namespace {

/// Whether the screen, on which the command is typed again and again, comes to match.
bool comes_to_show(const TerminalWindow& window, const std::string& command, const std::string& pattern) {
  const std::regex wanted(pattern);
  return eventually(
      [&] {
        window.enter("\f" + command);
        return eventually([&] { return std::regex_search(window.screen(), wanted); }, 0.1);
      },
      30);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(console_terminal)

BOOST_AUTO_TEST_CASE(an_operator_slows_a_client_crashes_one_and_changes_k_and_the_labels_are_the_same) {
  const TestCluster cluster;
  const auto expected = cluster.undisturbed_labels();
  // The others are a little slow, so that site1 is among the first k until the operator slows it.
  const std::string delay = "delay = '150ms'";
  cluster.configure("", {delay, "", delay, delay, delay});
  StandingCluster standing(cluster);
  const TerminalWindow window;
  window.enter(standing.console_command());
  BOOST_TEST_REQUIRE(window.shows("labelmesh>"));
  window.enter("resume");
  BOOST_TEST_REQUIRE(comes_to_show(window, "rounds 1", R"(propagation .*\d  site1 site\d)"), window.screen());

  window.enter("slow site1 400ms");
  BOOST_TEST_REQUIRE(comes_to_show(window, "rounds 1", R"(propagation .*( site[0234]){4} +site1 \()"), window.screen());
  window.enter("pause");
  window.enter("crash site2");
  BOOST_TEST_REQUIRE(comes_to_show(window, "tree", R"(site2 +0 restarts +ready.*\n.*client +1 restart\n)"),
                     window.screen());
  window.enter("set k 2");
  window.enter("resume");
  BOOST_TEST_REQUIRE(comes_to_show(window, "rounds 1", R"(propagation .*\d  site\d site\d  +site\d \()"),
                     window.screen());

  BOOST_TEST(standing.ask("wait")["state"] == "converged");
  BOOST_TEST(window.shows("The job has ended: converged"));
  BOOST_TEST(cluster.summary()["coding"]["k"] == 2);
  BOOST_TEST(cluster.summary()["restarts"] == 1);
  BOOST_TEST(cluster.agreement(expected) == 1.0);
  window.enter("stop");
  BOOST_TEST(standing.launcher.wait() == 0);
  BOOST_TEST(window.shows("Lost the server"));
}

BOOST_AUTO_TEST_CASE(the_prompt_completes_edits_remembers_and_outlasts_the_server) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  cluster.configure("[[client]]\nname = 'zürich lab'");
  const StandingCluster standing(cluster);
  const TerminalWindow window;
  window.enter(standing.console_command());
  BOOST_TEST_REQUIRE(window.shows("labelmesh>"));
  window.type("dr\tz\t");
  BOOST_TEST(window.shows(R"(> drain "zürich lab")"));
  window.enter("\x01un");
  BOOST_TEST(window.shows("zürich lab gets work again"));
  window.type("logs si\t\t");
  BOOST_TEST(window.shows("site0  site1"));
  window.press("C-c");
  BOOST_TEST(window.shows("> logs site\nlabelmesh>\n"));

  kill(cluster.pid_of("server"), SIGSTOP);
  BOOST_TEST(window.shows("Lost the server"));
  kill(cluster.pid_of("server"), SIGKILL);
  BOOST_TEST(window.shows("Attached to the server"));
  window.enter("\ftree");
  BOOST_TEST(window.shows(" 1 restart "));

  window.press("C-d");
  BOOST_TEST(window.shows("\nshell$"));
  window.enter("clear; " + standing.console_command());
  BOOST_TEST_REQUIRE(window.shows("Tab completes.\nlabelmesh>"));
  window.press("Up");
  BOOST_TEST(window.shows("labelmesh> tree"));
}

BOOST_AUTO_TEST_CASE(top_shows_32_clients_and_follows_a_resize) {
  const TestCluster cluster({.sites = 32, .rows = 1920});
  const StandingCluster standing(cluster);
  const TerminalWindow window;
  window.enter(standing.console_command() + " -c top");
  BOOST_TEST_REQUIRE(window.shows("paused"));
  window.press("p");
  BOOST_TEST_REQUIRE(window.shows("converged"));
  const auto is_whole = [&](int rows) {
    const std::string screen = window.screen();
    BOOST_TEST(std::ranges::count(screen, '\n') == rows);
    BOOST_TEST((screen.starts_with(" labelmesh") && screen.ends_with("q quit\n")), screen);
    for (int site = 0; site < 32; ++site) BOOST_TEST(contains(screen, " site" + std::to_string(site) + " "));
  };
  is_whole(24);
  window.tmux({"resize-window", "-x", "120", "-y", "50"});
  BOOST_TEST(eventually(
      [&] { return window.screen().ends_with("q quit\n") && window.screen().find("STATE") != std::string::npos; }));
  is_whole(50);
  window.tmux({"resize-window", "-x", "10", "-y", "3"});
  window.tmux({"resize-window", "-x", "80", "-y", "24"});
  BOOST_TEST(eventually(
      [&] { return window.screen().ends_with("q quit\n") && window.screen().find("STATE") == std::string::npos; }));
  is_whole(24);
}

BOOST_AUTO_TEST_CASE(top_puts_the_terminal_back_however_it_ends) {
  const TestCluster cluster({.sites = 2, .rows = 300});
  const StandingCluster standing(cluster);
  const TerminalWindow window;
  window.enter("ulimit -c 0; before=$(stty -g)");
  for (const bool from_prompt : {false, true})
    for (const int signal : {0, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT}) {
      BOOST_TEST_CONTEXT("signal " << signal << ", from the prompt " << from_prompt) {
        window.enter("clear; " + standing.console_command() + (from_prompt ? "" : " -c top") +
                     R"(; [ $(stty -g) = $before ]; echo "changed: $?")");
        if (from_prompt) {
          BOOST_TEST_REQUIRE(window.shows("Tab completes.\nlabelmesh>"));
          window.enter("top");
        }
        BOOST_TEST_REQUIRE(window.shows("q quit"));
        BOOST_TEST(window.tmux({"display", "-p", "#{alternate_on} #{cursor_flag}"}) == "1 0\n");
        const pid_t console = processes_with({"monitor", cluster.file()}).at(0);
        signal == 0 ? window.press("q") : void(kill(console, signal));
        if (from_prompt && (signal == 0 || signal == SIGINT)) {
          BOOST_TEST_REQUIRE(window.shows("> top\nlabelmesh>"));
          window.enter("quit");
        }
        BOOST_TEST(window.shows("changed: 0"));
        BOOST_TEST(window.tmux({"display", "-p", "#{alternate_on} #{cursor_flag}"}) == "0 1\n");
      }
    }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
