#include "tools/launcher/ward.hpp"

#include <algorithm>
#include <csignal>

#include "tools/launcher/remote.hpp"

namespace labelmesh::tools {

std::int64_t Ward::on_start(Time time) {
  start_at.reset();
  last_heard_ = time;
  running_ = watched = false;
  last_line_.clear();
  return starts_++;
}

void Ward::on_pulse(Time time) {
  last_heard_ = time;
  running_ = true;
}

void Ward::on_log(const std::string& line) {
  if (may_give_cause(line)) last_line_ = line;
}

bool Ward::is_stuck(Time time) const {
  // Starting may take long on a busy host. A process that would not be replaced is better waited for.
  const Seconds limit = rules_.max_restarts == 0 ? rules_.patience : 2 * rules_.heartbeat_timeout;
  return !watched && time - last_heard_ > (running_ ? limit : std::max(limit, rules_.patience / 4));
}

std::string Ward::on_exit(int status, Time time) {
  // What looked like a pulse was then a login script's empty line.
  if (is_remote(entry) && is_not_runnable(status)) running_ = false;
  if (running_) {
    has_run_ = true;
    redial_ = {};
  }
  std::string what = status > 128 && status < 128 + NSIG
                         ? fmt::format("{} was ended by signal {}", entry.name, status - 128)
                         : fmt::format("{} ended with status {}", entry.name, status);
  if (is_remote(entry) && status == ssh_failed) what = fmt::format("{} was ended, or its host was lost", entry.name);
  std::optional<Seconds> delay;
  if (is_remote(entry) && !running_ && status != 2) {
    const RemoteFailure failure(entry, status > 128 ? ssh_failed : status, last_line_);
    // A host that was there may be rebooting. The server decides how long the job can wait for it.
    redial_ = std::clamp(2 * redial_, Seconds(0.25), Seconds(5));
    if (!failure.lasting) delay = has_run_ ? redial_ : policy_.after_failure(time);
    what = delay ? fmt::format("cannot reach {}; trying again", entry.host) : failure.text;
  } else if (status == 2) {
    what = fmt::format("{} cannot start with this input; the line above says why", entry.name);
  } else {
    if (status > 2) delay = policy_.after_failure(time);
    what += delay ? "; restarting it" : " and is not restarted again";
    if (!delay && status > 2) what += fmt::format(", as supervision.max_restarts is {}", rules_.max_restarts);
  }
  gone = !delay;
  if (delay) start_at = time + *delay;
  return what;
}

}  // namespace labelmesh::tools
