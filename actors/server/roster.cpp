#include "actors/server/roster.hpp"

#include <array>

namespace labelmesh::actors {

void Member::join(messages::Hello greeting) {
  const bool same_process = greeting.process == hello.process;
  actor_restarts += greeting.actor_restarts - (same_process ? hello.actor_restarts : 0);
  // The launcher also counts the processes that died before they could greet.
  process_restarts = std::max(greeting.process_restarts, process_restarts + (!same_process && hello.process != 0));
  hello = std::move(greeting);
  awaits_approval = false;
  become(Presence::ready);
}

void Member::become(Presence next) {
  if (ready()) since = now();
  presence = next;
  active = now();
}

std::string_view Member::state() const {
  if (ready() && awaits_approval) return "awaiting approval";
  if (ready() && distrusted) return "distrusted";
  if (ready() && drained) return "drained";
  return std::array{"waiting", "ready", "stalled", "down"}.at(static_cast<std::size_t>(presence));
}

io::Json Member::describe() const {
  return {{"name", entry.name},
          {"state", state()},
          {"site", entry.is_site()},
          {"pid", hello.pid},
          {"threads", hello.threads},
          {"process_restarts", process_restarts},
          {"actor_restarts", actor_restarts}};
}

Roster::Roster(const config::Cluster& cluster, const std::vector<config::Client>& members) : cluster_(cluster) {
  for (const auto& member : members) seats_.push_back({{member}, {}});
}

Roster::Seat* Roster::find(std::string_view name) {
  const auto found = std::ranges::find_if(seats_, [&](const Seat& seat) { return seat.entry.name == name; });
  return found == seats_.end() ? nullptr : &*found;
}

messages::Colleagues Roster::colleagues() const {
  messages::Colleagues colleagues;
  for (const Seat& seat : seats_)
    if (seat.takes_work()) colleagues.all.push_back({seat.entry.name, seat.entry.is_site(), seat.actor});
  return colleagues;
}

pipeline::Searchers Roster::searchers() const {
  pipeline::Searchers found;
  for (const Seat& seat : seats_)
    if (seat.takes_work() && !seat.is_own() && (!seat.entry.is_site() || cluster_.privacy.sites_search)) {
      found.names.push_back(seat.entry.name);
      found.on_our_cores |= seat.hello.machine == this_machine();
    }
  return found;
}

bool Roster::complete() const {
  return std::ranges::all_of(seats_, [](const Seat& seat) {
    return seat.presence != Member::Presence::waiting || seat.entry.start == config::Start::manual;
  });
}

bool Roster::any_client_ready() const {
  return std::ranges::any_of(seats_, [](const Seat& seat) { return seat.ready() && !seat.is_own(); });
}

std::int64_t Roster::restarts() const {
  std::int64_t total = 0;
  for (const Seat& seat : seats_) total += seat.is_own() ? 0 : seat.process_restarts + seat.actor_restarts;
  return total;
}

std::optional<std::string> Roster::blocked(const Member& site, Time asked) const {
  const Seconds limit = cluster_.supervision.patience + cluster_.supervision.heartbeat_timeout;
  if (!site.ready() || site.awaits_approval || now() - std::max(site.active, asked) <= limit) return std::nullopt;
  return fmt::format(
      "site {} is connected but has made no progress for {:g} s; see whether its disk hangs, or raise "
      "supervision.patience",
      site.entry.name, limit.count());
}

std::optional<std::string> Roster::overdue(const Member& site, Time began) const {
  const Seconds patience = cluster_.supervision.patience;
  if (site.ready() || now() - std::max(site.since, began) <= patience) return std::nullopt;
  return fmt::format(
      "site {} {} for {:g} s, and the job cannot go on without it; start it and run the job again, or raise "
      "supervision.patience",
      site.entry.name, site.presence == Member::Presence::waiting ? "has not come" : "has been away", patience.count());
}

std::optional<std::string> objection(const Node& server, const Member& member, const messages::Hello& hello) {
  const bool launched_by_us = !server.launch.run.empty() && member.entry.start == config::Start::automatic;
  if ((launched_by_us || !hello.run.empty()) && hello.run != server.launch.run)
    return fmt::format(R"(this process is not part of the current run, which starts "{}" itself; to start it by hand, )"
                       R"(set start = "manual" in its [[client]] table)",
                       member.entry.name);
  // A process that was cut off can come back after the launcher has replaced it.
  if (hello.process_restarts < member.hello.process_restarts && !hello.run.empty())
    return "the launcher has replaced this process";
  return std::nullopt;
}

std::optional<std::string> mismatch(const Node& server, const Member& member, const messages::Hello& hello) {
  if (hello.trains != (server.launch.job == JobKind::train))
    return fmt::format(R"(the server runs the job "{0}", and "{1}" was started for another; start it with --job {0})",
                       job_names.at(std::size_t(server.launch.job)), member.entry.name);
  return config::first_difference(server.cluster.settings, hello.settings, member.entry.name);
}

}  // namespace labelmesh::actors
