#include "tools/launcher/lifeline.hpp"

#include <csignal>
#include <iostream>
#include <thread>

#include <sys/prctl.h>
#include <unistd.h>

namespace labelmesh::tools {

void die_with_input() {
  const pid_t node = getpid();
  if (fork() != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // ssh ends only when all have closed its output.
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  if (getppid() == node)
    execlp("sh", "sh", "-c", R"(read -r line; kill -KILL "$0")", std::to_string(node).c_str(), nullptr);
  _exit(0);
}

void start_pulse(const config::Supervision& rules, bool remote) {
  std::thread([rules, remote] {
    sigevent deadly{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
    timer_t timer{};
    const bool timed = remote && timer_create(CLOCK_MONOTONIC, &deadly, &timer) == 0;
    const itimerspec allowance{
        .it_value = {.tv_sec = 1 + time_t((rules.patience + 2 * rules.heartbeat_timeout).count())}};
    for (;; std::this_thread::sleep_for(rules.heartbeat_timeout / 2)) {
      if (timed) timer_settime(timer, 0, &allowance, nullptr);
      std::cout << '\n' << std::flush;
    }
  }).detach();
}

}  // namespace labelmesh::tools
