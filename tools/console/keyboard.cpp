#include "tools/console/keyboard.hpp"

#include <atomic>
#include <csignal>

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace labelmesh::tools {
namespace {

std::atomic<int> noted_ending{0};
std::atomic<bool> noted_interrupt{false};
std::atomic<bool> noted_continuation{false};

}  // namespace

void note_signals() {
  for (const int number : {SIGTERM, SIGHUP, SIGQUIT}) std::signal(number, [](int which) { noted_ending = which; });
  std::signal(SIGINT, [](int) { noted_interrupt = true; });
  std::signal(SIGCONT, [](int) { noted_continuation = true; });
}

int ending_signal() { return noted_ending; }
bool take_interrupt() { return noted_interrupt.exchange(false); }
bool take_continuation() { return noted_continuation.exchange(false); }

bool await_key(int milliseconds) {
  pollfd input{STDIN_FILENO, POLLIN};
  if (poll(&input, 1, milliseconds) <= 0) return false;
  if (input.revents != POLLIN) noted_ending = SIGHUP;
  return input.revents == POLLIN;
}

ScreenSize screen_size() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 && size.ws_row > 0 ? ScreenSize{size.ws_col, size.ws_row} : ScreenSize{};
}

}  // namespace labelmesh::tools
