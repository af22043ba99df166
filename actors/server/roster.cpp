#include "actors/server/roster.hpp"

#include <array>

namespace labelmesh::actors {

void Member::join(messages::Hello greeting) {
  const bool same_process = greeting.process == hello.process;
  actor_restarts += greeting.actor_restarts - (same_process ? hello.actor_restarts : 0);
  // The launcher also counts the processes that died before they could greet.
  process_restarts = std::max(greeting.process_restarts, process_restarts + (!same_process && hello.process != 0));
  hello = std::move(greeting);
  become(Presence::ready);
}

void Member::become(Presence next) {
  if (ready()) since = now();
  presence = next;
}

std::string_view Member::state() const {
  if (ready() && distrusted) return "distrusted";
  if (ready() && drained) return "drained";
  return std::array{"waiting", "ready", "stalled", "down"}.at(static_cast<std::size_t>(presence));
}

io::Json Member::describe() const {
  return {{"name", entry.name}, {"state", state()}, {"site", entry.is_site()}, {"pid", hello.pid}, {"threads", hello.threads},
          {"process_restarts", process_restarts}, {"actor_restarts", actor_restarts}};
}

std::optional<std::string> objection(const Node& server, const Member& member, const messages::Hello& hello) {
  const bool launched_by_us = !server.launch.run.empty() && member.entry.start == config::Start::automatic;
  if ((launched_by_us || !hello.run.empty()) && hello.run != server.launch.run)
    return fmt::format(R"(this process is not part of the current run, which starts "{}" itself; to start it by hand, )"
                       R"(set start = "manual" in its [[client]] table)", member.entry.name);
  for (const config::Setting& ours : shared_settings(server.cluster)) {
    const auto theirs = std::ranges::find(hello.settings, ours.key, &config::Setting::key);
    if (theirs == hello.settings.end() || theirs->value != ours.value)
      return fmt::format(R"({} is "{}" in the server's cluster file but not in that of "{}"; make them the same)", ours.key, ours.value, member.entry.name);
  }
  return std::nullopt;
}

}  // namespace labelmesh::actors
