#include "actors/monitor/observer.hpp"

#include <fstream>

#include <fmt/format.h>

namespace labelmesh::actors {
namespace {

using messages::ReplyView;
using messages::RoundView;

std::string text_in(const io::Json& event, const char* key) { return event.value(key, std::string()); }

/// JSON holds a number that is not finite as null.
double number_in(const io::Json& event, const char* key, double otherwise = 0) {
  const auto found = event.find(key);
  return found != event.end() && found->is_number() ? found->get<double>() : otherwise;
}

void settle(RoundView& round, const ReplyView& reply) {
  const auto found = std::ranges::find(round.replies, reply.client, &ReplyView::client);
  if (found == round.replies.end())
    round.replies.push_back(reply);
  else if (found->kind == ReplyView::Kind::missing)
    *found = reply;
}

template <class T>
std::deque<T> latest(const std::deque<T>& all, std::size_t count) {
  return {all.end() - std::min(count, all.size()), all.end()};
}

}  // namespace

void Observer::add(const io::Json& event) {
  const std::scoped_lock lock(mutex_);
  const std::string kind = text_in(event, "event");
  view_.now = number_in(event, "time");
  if (kind == "round") return on_round(event);
  if (kind == "late") return on_late(event, ReplyView::Kind::late);
  if (kind == "start") return on_start(event);
  if (kind == "finished") return on_finish(event);
  if (kind == "actor") return on_actor(event);
  if (kind == "node") return on_node(event);
  if (kind == "stage") return on_stage(event);
  if (kind == "encoded") return on_encoded(event);

  const std::string node = text_in(event, "node");
  if (kind == "wrong") {
    on_late(event, ReplyView::Kind::wrong);
    note(kind, node, fmt::format("{} sent a wrong product in round {}", node, number_in(event, "round")));
  } else if (kind == "listening") {
    view_.server = {text_in(event, "address"), std::int64_t(number_in(event, "pid")),
                    std::int64_t(number_in(event, "restarts"))};
    if (view_.server.restarts > 0) note("restart", "server", "the server's process has restarted");
    note(kind, "server", "listening on " + view_.server.address);
  } else if (kind == "pause") {
    view_.job.paused = event.value("paused", false);
    note(kind, "", view_.job.paused ? "paused" : "resumed");
  } else if (kind == "resumed") {
    note(kind, node, "resumed from the checkpoint: " + text_in(event, "checkpoint"));
  } else if (kind == "restart_wanted") {
    note(kind, node, fmt::format("{} is to be restarted, as {}", node, text_in(event, "reason")));
  } else if (kind == "command") {
    note(kind, node, "an operator: " + text_in(event, "command"));
  } else if (kind == "closing") {
    note(kind, "", "the cluster is closing");
  }
}

void Observer::replay(const std::filesystem::path& file) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);)
    if (const auto event = io::Json::parse(line, nullptr, false); event.is_object()) add(event);
}

messages::ClusterView Observer::view(messages::Depth depth) const {
  const std::scoped_lock lock(mutex_);
  auto rounds = latest(view_.rounds, depth.rounds);
  const auto sampled = std::max<std::int64_t>(0, view_.sampled - std::ssize(view_.rounds) + std::ssize(rounds));
  return {io::wall_clock(), view_.server, view_.job,
          view_.clients,    view_.stages, std::move(rounds),
          sampled,          view_.stride, latest(view_.notes, depth.notes)};
}

void Observer::on_start(const io::Json& event) {
  // A server that has crashed starts the same job again.
  const bool same_job = view_.job.began > 0 && view_.job.ended == 0;
  end_stage();
  if (!same_job) {
    view_.job = {.began = view_.now};
    view_.stages.clear();
    view_.rounds.clear();
    view_.sampled = retired_ = 0;
    view_.stride = 1;
    for (auto& client : view_.clients) {
      client.holder = false;
      client.rounds = client.first = 0;
      client.seconds.clear();
    }
  }
  view_.job.paused = event.value("paused", false);
  note("start", "",
       std::string(same_job ? "the job goes on" : "the job has begun") + (view_.job.paused ? ", paused" : ""));
}

void Observer::on_finish(const io::Json& event) {
  end_stage();
  messages::JobView& job = view_.job;
  job.ended = view_.now;
  job.exit_status = std::int32_t(number_in(event, "exit_status"));
  job.status = text_in(event.at("summary"), "status");
  job.error = text_in(event.at("summary"), "error");
  note("finished", "", "the job has ended: " + job.status + (job.error.empty() ? "" : ", " + job.error));
}

void Observer::on_actor(const io::Json& event) {
  auto& children = view_.server.children;
  const std::string name = text_in(event, "actor");
  auto child = std::ranges::find(children, name, &messages::ServerView::Child::name);
  if (child == children.end()) child = children.insert(child, {name});
  child->restarts = std::int64_t(number_in(event, "restarts"));
  if (child->restarts > 0) note("restart", "server", fmt::format("server/{} has restarted", name));
}

void Observer::on_node(const io::Json& event) {
  messages::ClientView& client = view_.clients[place_of(text_in(event, "name"))];
  const messages::ClientView::Restarts restarts{std::int64_t(number_in(event, "process_restarts")),
                                                std::int64_t(number_in(event, "actor_restarts"))};
  const std::string state = text_in(event, "state");
  if (restarts.process > client.restarts.process)
    note("restart", client.name, client.name + " has restarted its process");
  else if (restarts.actor > client.restarts.actor)
    note("restart", client.name, client.name + " has restarted its actor");
  if (state != client.state && state != "waiting") note(state, client.name, client.name + " is " + state);
  client.state = state;
  client.site = event.value("site", false);
  client.pid = std::int64_t(number_in(event, "pid"));
  client.threads = std::int64_t(number_in(event, "threads"));
  // A restarted server has yet to learn the counts again.
  client.restarts = {std::max(restarts.process, client.restarts.process),
                     std::max(restarts.actor, client.restarts.actor)};
}

void Observer::on_stage(const io::Json& event) {
  const std::string name = text_in(event, "stage");
  end_stage();
  if (text_in(event, "state") != "begin")
    return note("stage", "", fmt::format("{} took {:.3f} s", name, number_in(event, "seconds")));
  if (view_.stages.size() == latest_notes) view_.stages.erase(view_.stages.begin());
  view_.stages.push_back({name, view_.now});
  note("stage", "", name + " has begun");
}

void Observer::end_stage() {
  if (!view_.stages.empty() && view_.stages.back().ended == 0) view_.stages.back().ended = view_.now;
}

void Observer::on_encoded(const io::Json& event) {
  messages::JobView& job = view_.job;
  job.scheme = text_in(event, "scheme");
  job.n = std::int64_t(number_in(event, "n"));
  job.k = std::int64_t(number_in(event, "k"));
  for (auto& client : view_.clients) client.holder = false;
  for (const auto& holder : event.at("holders")) view_.clients[place_of(text_in(holder, "node"))].holder = true;
  note("encoded", "", fmt::format("encoded ({}, {} of {}), as {}", job.scheme, job.k, job.n, text_in(event, "reason")));
}

void Observer::on_round(const io::Json& event) {
  RoundView round{text_in(event, "stage"), std::int64_t(number_in(event, "round")), view_.now,
                  number_in(event, "seconds", NAN)};
  if (const bool residual = event.contains("residual"); residual || event.contains("objective")) {
    round.measure = residual ? RoundView::Measure::residual : RoundView::Measure::objective;
    round.value = number_in(event, residual ? "residual" : "objective", NAN);
  }
  view_.job.tolerance = number_in(event, "tolerance", NAN);

  if (const auto first = event.find("first"); first != event.end()) {
    round.k = view_.job.k;
    for (const auto& reply : *first) round.replies.push_back(count_reply(reply, ReplyView::Kind::first));
    for (std::size_t place = 0; place < view_.clients.size(); ++place)
      if (view_.clients[place].holder) settle(round, {std::uint16_t(place)});
    for (const EarlyReply& early : early_)
      if (early.round == round.number && early.stage == round.stage) settle(round, early.reply);
    for (const ReplyView& reply : round.replies) {
      ++view_.clients[reply.client].rounds;
      view_.clients[reply.client].first += reply.kind == ReplyView::Kind::first;
    }
  }
  early_.clear();
  view_.rounds.push_back(std::move(round));
  thin_rounds();
}

void Observer::on_late(const io::Json& event, ReplyView::Kind kind) {
  const EarlyReply late{text_in(event, "stage"), std::int64_t(number_in(event, "round")), count_reply(event, kind)};
  auto& rounds = view_.rounds;
  if (rounds.empty() || (rounds.back().stage == late.stage && rounds.back().number < late.round)) {
    if (early_.size() < latest_notes) early_.push_back(late);
    return;
  }
  const auto found = std::find_if(rounds.rbegin(), rounds.rend(), [&](const RoundView& round) {
    return round.number <= late.round && round.stage == late.stage;
  });
  if (found != rounds.rend() && found->number == late.round)
    settle(*found, late.reply);
  else if (found == rounds.rend() && early_.size() < latest_notes)
    early_.push_back(late);
}

/// A round that is no longer among the latest stays only if it falls on the stride, which doubles when the sample is
/// full.
void Observer::thin_rounds() {
  auto& rounds = view_.rounds;
  if (rounds.size() <= view_.sampled + latest_rounds) return;
  if (retired_++ % view_.stride != 0) {
    rounds.erase(rounds.begin() + view_.sampled);
  } else if (++view_.sampled == sampled_rounds) {
    view_.sampled /= 2;
    view_.stride *= 2;
    for (std::int64_t kept = 1; kept < view_.sampled; ++kept) rounds[kept] = std::move(rounds[2 * kept]);
    rounds.erase(rounds.begin() + view_.sampled, rounds.begin() + sampled_rounds);
  }
}

void Observer::note(std::string kind, std::string node, std::string text) {
  if (view_.notes.size() == latest_notes) view_.notes.pop_front();
  view_.notes.push_back({view_.now, std::move(kind), std::move(node), std::move(text)});
}

ReplyView Observer::count_reply(const io::Json& reply, ReplyView::Kind kind) {
  const ReplyView counted{place_of(text_in(reply, "node")), kind, float(number_in(reply, "seconds"))};
  auto& seconds = view_.clients[counted.client].seconds;
  if (seconds.size() == latest_replies) seconds.erase(seconds.begin());
  seconds.push_back(counted.seconds);
  return counted;
}

std::uint16_t Observer::place_of(const std::string& name) {
  const auto [found, added] = places_.try_emplace(name, view_.clients.size());
  if (added) view_.clients.push_back({.name = name, .state = "ready"});
  return found->second;
}

}  // namespace labelmesh::actors
