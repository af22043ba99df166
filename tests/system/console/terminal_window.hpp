#pragma once

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace labelmesh::test {

/// A shell in a real terminal, which a tmux server of its own provides.
class TerminalWindow {
 public:
  TerminalWindow() {
    tmux({"-f", "/dev/null", "new-session", "-d", "-x", "80", "-y", "24", "env", "PS1=shell$ ",
          "ENV=", "XDG_STATE_HOME=" + folder_.path().string(), "sh"});
  }
  ~TerminalWindow() { Running({"tmux", "-S", folder_ / "socket", "kill-server"}).wait(); }

  std::string tmux(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"tmux", "-u", "-S", folder_ / "socket"});
    Running running(std::move(arguments));
    BOOST_TEST_REQUIRE(running.wait() == 0, "tmux: " << running.errors());
    return running.output();
  }

  void type(const std::string& text) const { tmux({"send-keys", "-l", text}); }
  void press(const std::string& key) const { tmux({"send-keys", key}); }
  void enter(const std::string& line) const { type(line + "\r"); }
  std::string screen() const { return tmux({"capture-pane", "-p"}); }

  /// For BOOST_TEST: whether the screen comes to hold the text.
  boost::test_tools::predicate_result shows(const std::string& text) const {
    eventually([&] { return screen().find(text) != std::string::npos; }, 30);
    return contains(screen(), text);
  }

 private:
  Scratch folder_;
};

}  // namespace labelmesh::test
