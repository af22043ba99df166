#include "tools/console/looks.hpp"

#include <map>

#include <fmt/chrono.h>

#include "io/clock.hpp"
#include "tools/console/round_times.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

using messages::ClientView;
using messages::ClusterView;
using ReplyKind = messages::ReplyView::Kind;
using Cells = std::vector<std::vector<Line>>;

bool is_own_worker(const ClientView& client) { return client.name == "server"; }
bool lags(const ClientView& client) { return 4 * client.first < client.rounds; }

io::Json clients_as_json(const ClusterView& view) {
  io::Json list = io::Json::array();
  for (const ClientView& client : view.clients)
    if (!is_own_worker(client))
      list.push_back({{"name", client.name},
                      {"state", client.state},
                      {"role", client.site ? "site" : "worker"},
                      {"pid", client.pid},
                      {"threads", client.threads},
                      {"process_restarts", client.restarts.process},
                      {"actor_restarts", client.restarts.actor},
                      {"holder", client.holder},
                      {"rounds", client.rounds},
                      {"first", client.first},
                      {"seconds", rounded(typical_seconds(client))}});
  return list;
}

Line count_restarts(std::int64_t count) { return {counted(count, "restart"), count > 0 ? Tone::warning : Tone::faint}; }

}  // namespace

std::string stage_of(const ClusterView& view) {
  if (view.job.ended > 0) return "finished";
  return view.stages.empty() ? "starting" : view.stages.back().name;
}

Line job_state(const messages::JobView& job) {
  if (job.ended > 0) return {job.status, job.exit_status == 0 ? Tone::good : Tone::bad};
  return job.paused ? Line("paused", Tone::warning) : Line("running", Tone::good);
}

double job_seconds(const ClusterView& view) {
  return view.job.began == 0 ? 0 : (view.job.ended > 0 ? view.job.ended : view.now) - view.job.began;
}

std::string measure_name(const messages::RoundView& round) {
  using enum messages::RoundView::Measure;
  if (round.measure == none) return "";
  return round.measure == residual ? "residual" : "objective";
}

Line describe_coding(const messages::JobView& job) {
  if (job.n == 0) return {"no shares", Tone::faint};
  return Line(job.scheme + ", ").add(fmt::format("k = {}", job.k), Tone::strong).add(fmt::format(" of {}", job.n));
}

Tone tone_of_state(const std::string& state) {
  if (state == "ready") return Tone::good;
  return state == "waiting" || state == "drained" || state == "awaiting approval" ? Tone::warning : Tone::bad;
}

Line count_states(const ClusterView& view) {
  std::map<std::string, int> counts;
  for (const ClientView& client : view.clients)
    if (!is_own_worker(client)) ++counts[client.state];
  Line line(fmt::format("{} ready", counts["ready"]), Tone::good);
  for (const auto& [state, count] : counts)
    if (state != "ready") line.add(", ").add(fmt::format("{} {}", count, state), tone_of_state(state));
  return line;
}

Line share_in_first(const ClientView& client) {
  if (client.rounds == 0) return "-";
  return {fmt::format("{}%", 100 * client.first / client.rounds), lags(client) ? Tone::warning : Tone::plain};
}

Line describe_note(const messages::NoteView& note) {
  static const std::map<std::string, Tone> tones{
      {"down", Tone::bad},        {"stalled", Tone::bad},    {"wrong", Tone::bad},      {"distrusted", Tone::bad},
      {"restart", Tone::warning}, {"command", Tone::accent}, {"finished", Tone::strong}};
  const auto clock =
      fmt::format("{:%T}.{:03}  ", fmt::localtime(std::time_t(note.time)), int(1000 * std::fmod(note.time, 1)));
  return Line(clock, Tone::faint).add(note.text, tones.contains(note.kind) ? tones.at(note.kind) : Tone::plain);
}

ConsoleAnswer show_status(const ClusterView& view) {
  const messages::JobView& job = view.job;
  io::Json json{{"stage", stage_of(view)},
                {"round", 0},
                {"state", job_state(job).spans().front().text},
                {"paused", job.paused},
                {"seconds", rounded(job_seconds(view))}};
  Cells rows{{{"job", Tone::faint}, job_state(job).add(", " + brief_time(job_seconds(view)))},
             {{"stage", Tone::faint}, {stage_of(view), Tone::strong}}};
  if (!job.error.empty()) {
    json["error"] = job.error;
    rows.push_back({{"error", Tone::faint}, job.error});
  }
  if (!view.rounds.empty()) {
    const messages::RoundView& last = view.rounds.back();
    json["round"] = last.number;
    Line line(fmt::format("{} of {}", last.number, last.stage));
    if (std::isfinite(last.seconds)) line.add(", in " + brief_time(last.seconds));
    if (const std::string measure = measure_name(last); !measure.empty()) {
      json[measure] = last.value;
      line.add(fmt::format("; {} {:.3g}", measure, last.value));
    }
    if (job.tolerance > 0) line.add(fmt::format(", wanted {:.3g}", job.tolerance));
    rows.push_back({{"round", Tone::faint}, line});
  }
  if (job.n > 0) {
    json["coding"] = {{"scheme", job.scheme}, {"n", job.n}, {"k", job.k}};
    rows.push_back({{"coding", Tone::faint}, describe_coding(job)});
  }
  rows.push_back({{"clients", Tone::faint}, count_states(view)});
  for (const ClientView& client : view.clients)
    if (client.state != "ready")
      rows.push_back({"", Line(client.name + " is ").add(client.state, tone_of_state(client.state))});
    else if (lags(client))
      rows.push_back(
          {"", Line(client.name + " is among the first k in ").add(share_in_first(client)).add(" of its rounds")});
  json["nodes"] = clients_as_json(view);
  return {tabulate(rows, "<<"), json};
}

ConsoleAnswer show_nodes(const ClusterView& view) {
  Cells rows{headings({"NAME", "ROLE", "STATE", "PID", "THREADS", "RESTARTS", "SHARE", "FIRST K", "REPLY"})};
  for (const ClientView& client : view.clients)
    if (!is_own_worker(client))
      rows.push_back({client.name,
                      client.site ? "site" : "worker",
                      {client.state, tone_of_state(client.state)},
                      client.pid > 0 ? std::to_string(client.pid) : "-",
                      std::to_string(client.threads),
                      std::to_string(client.restarts.process + client.restarts.actor),
                      client.holder ? "yes" : "no",
                      share_in_first(client),
                      brief_time(typical_seconds(client))});
  return {tabulate(rows, "<<<>>><>>"), {{"nodes", clients_as_json(view)}}};
}

ConsoleAnswer show_tree(const ClusterView& view) {
  Cells rows{{{"cluster", Tone::strong}}};
  io::Json processes = io::Json::array();
  const bool trains = std::ranges::count(view.server.children, "watcher", &messages::ServerView::Child::name) > 0;
  auto left = 1 + std::ranges::count_if(view.clients, std::not_fn(is_own_worker));
  const auto branch = [&](const std::string& name, const std::string& state, std::int64_t pid, std::int64_t restarts,
                          const std::vector<messages::ServerView::Child>& children) {
    const bool last = --left == 0;
    rows.push_back({Line(last ? "└─ " : "├─ ", Tone::faint).add(name, Tone::strong),
                    count_restarts(restarts),
                    {state, tone_of_state(state)},
                    {pid > 0 ? fmt::format("pid {}", pid) : "", Tone::faint}});
    io::Json actors = io::Json::array();
    for (const auto& child : children) {
      const auto twig = std::string(last ? "   " : "│  ") + (&child == &children.back() ? "└─ " : "├─ ");
      rows.push_back({Line(twig, Tone::faint).add(child.name), count_restarts(child.restarts)});
      actors.push_back({{"name", child.name}, {"restarts", child.restarts}});
    }
    processes.push_back({{"name", name}, {"state", state}, {"pid", pid}, {"restarts", restarts}, {"actors", actors}});
  };
  branch("server", "ready", view.server.pid, view.server.restarts, view.server.children);
  for (const ClientView& client : view.clients)
    if (!is_own_worker(client))
      branch(client.name, client.state, client.pid, client.restarts.process,
             {{trains ? "peer" : "client", client.restarts.actor}});
  return {tabulate(rows, "<<<<"), {{"processes", processes}}};
}

ConsoleAnswer show_rounds(const ClusterView& view) {
  Cells rows{headings({"STAGE", "ROUND", "TIME", "VALUE", "FIRST K, IN ORDER", "LATE"})};
  if (!view.rounds.empty() && measure_name(view.rounds.back()) == "residual") rows[0][3] = {"RESIDUAL", Tone::faint};
  if (!view.rounds.empty() && measure_name(view.rounds.back()) == "objective") rows[0][3] = {"OBJECTIVE", Tone::faint};
  if (std::ranges::all_of(view.rounds, [](const auto& round) { return round.replies.empty(); })) rows[0].resize(4);
  io::Json list = io::Json::array();
  for (const messages::RoundView& round : view.rounds) {
    io::Json json{{"stage", round.stage}, {"round", round.number}, {"seconds", rounded(round.seconds)}};
    if (const std::string measure = measure_name(round); !measure.empty()) json[measure] = round.value;
    constexpr std::array kinds{"missing", "first", "late", "wrong"};
    for (const char* kind : kinds) json[kind] = io::Json::array();
    Line first;
    Line others;
    for (const messages::ReplyView& reply : round.replies) {
      const std::string& name = view.clients[reply.client].name;
      io::Json& entry = json[kinds.at(std::size_t(reply.kind))].emplace_back(io::Json{{"node", name}});
      if (reply.kind != ReplyKind::missing) entry["seconds"] = rounded(reply.seconds);
      Line& line = reply.kind == ReplyKind::first ? first : others;
      if (line.width() > 0) line.add(" ");
      if (reply.kind == ReplyKind::first) line.add(name);
      if (reply.kind == ReplyKind::late)
        line.add(fmt::format("{} ({})", name, brief_time(reply.seconds)), Tone::warning);
      if (reply.kind == ReplyKind::missing) line.add(name + " (no reply)", Tone::bad);
      if (reply.kind == ReplyKind::wrong) line.add(name + " (wrong)", Tone::bad);
    }
    rows.push_back({round.stage, std::to_string(round.number), brief_time(round.seconds),
                    std::isnan(round.value) ? "-" : fmt::format("{:.2e}", round.value), first, others});
    list.push_back(std::move(json));
  }
  return {list.empty() ? Page{"No round has ended yet."} : tabulate(rows, "<>>><<"), {{"rounds", list}}};
}

ConsoleAnswer show_latency(const ClusterView& view) {
  const RoundTimes times(view);
  Cells rows{headings({"", "COUNT", "P50", "P90", "P99", "MAX"})};
  const auto add_row = [&](const Line& name, const std::vector<double>& sorted) {
    io::Json json{{"count", sorted.size()}};
    rows.push_back({name, std::to_string(sorted.size())});
    for (const auto& [key, share] : {std::pair{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1.0}}) {
      json[key] = rounded(percentile(sorted, share));
      rows.back().emplace_back(brief_time(percentile(sorted, share)));
    }
    return json;
  };
  io::Json json{
      {"stage", times.stage}, {"n", times.n}, {"k", times.k}, {"missing", times.missing}, {"nodes", io::Json::array()}};
  json["rounds"] = add_row({"rounds", Tone::strong}, times.rounds);
  if (times.rounds.empty()) return {Page{"No round has been timed."}, json};

  json["replies"] = add_row({"replies", Tone::strong}, times.replies);
  for (std::size_t place = 0; place < view.clients.size(); ++place)
    if (const ClientView& client = view.clients[place]; client.holder || !times.of_client[place].empty())
      json["nodes"]
          .emplace_back(io::Json{{"name", client.name}})
          .update(add_row("  " + client.name, times.of_client[place]));
  Page page = tabulate(rows, "<>>>>>");
  page.emplace_back();
  if (times.missing > 0)
    page.emplace_back(fmt::format("Replies that have not come, and are left out: {}", times.missing), Tone::warning);
  if (const auto& model = times.model) {
    json["model"] = {{"shift", model->shift},
                     {"excess", model->excess},
                     {"mu", model->mu()},
                     {"best_k", times.best_k},
                     {"expected_round", times.expected_round(times.k)},
                     {"expected_round_at_best_k", times.expected_round(times.best_k)}};
    page.emplace_back(fmt::format("Fit: a reply takes {}, plus an exponential time of mean {} (μ = {:.3g}).",
                                  brief_time(model->shift), brief_time(model->excess), model->mu()));
    page.push_back(Line("By the fit, ")
                       .add(fmt::format("k* = {}", times.best_k), Tone::strong)
                       .add(fmt::format(" of {} gives rounds of {}; k = {} gives {}.", times.n,
                                        brief_time(times.expected_round(times.best_k)), times.k,
                                        brief_time(times.expected_round(times.k)))));
  }
  return {page, json};
}

ConsoleAnswer show_events(const ClusterView& view) {
  ConsoleAnswer answer{{}, {{"events", io::Json::array()}}};
  for (const messages::NoteView& note : view.notes) {
    answer.page.push_back(describe_note(note));
    answer.json["events"].push_back(
        {{"time", note.time}, {"kind", note.kind}, {"node", note.node}, {"text", note.text}});
  }
  return answer;
}

}  // namespace labelmesh::tools
