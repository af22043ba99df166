#include "tools/launcher/launcher.hpp"

#include <list>

#include "actors/watch.hpp"
#include "io/output_folder.hpp"
#include "io/trust/site_key.hpp"
#include "messages/local.hpp"
#include "tools/launcher/node_command.hpp"
#include "tools/launcher/progress.hpp"
#include "tools/launcher/remote.hpp"
#include "tools/launcher/signals.hpp"
#include "tools/launcher/ward.hpp"

namespace labelmesh::tools {
namespace {

/// The top of the supervision tree: it does for processes what a node's supervisor does for actors.
class Launcher {
 public:
  Launcher(const config::Cluster& cluster, actors::Launch launch, Succeeded succeeded)
      : cluster_(cluster),
        launch_(std::move(launch)),
        succeeded_(std::move(succeeded)),
        watch_(cluster.supervision.heartbeat_timeout) {
    launch_.run = fmt::format("{:016x}", io::random_number());
    nodes_.emplace_back(config::Client{.name = std::string(config::server_name)}, cluster.supervision);
    for (const auto& client : cluster.clients)
      if (client.start == config::Start::automatic && (client.is_site() || !trains()))
        nodes_.emplace_back(client, cluster.supervision);
    for (Managed& node : nodes_)
      if (is_remote(node.entry)) node.kit = io::load_kit(cluster, node.entry.name);
  }

  int run() {
    while ((!server().gone || trains_unwatched()) && !(deadline_ && now() > *deadline_)) {
      for (Managed& node : nodes_)
        if (may_start(node) && now() >= *node.start_at) start(node);
      wait();
      if (signals_.interrupted()) {
        reloads_ = false;
        stop(1, "the run was interrupted");
      }
      for (Managed& node : nodes_)
        if (const auto status = node.process ? node.process->read() : std::nullopt) on_exit(node, *status);
      if (watch_.tick(now()))
        for (Managed& node : nodes_)
          if (node.is_stuck(now())) end(node, "it has stalled");
      progress_.draw();
    }
    for (Managed& node : nodes_)
      if (node.process) node.process->kill();
    server().process.reset();
    if (unwatched_ && failure_.empty()) require_all_peers();
    if (!failure_.empty()) record_failure();
    return status_.value_or(1);
  }

  /// How to launch the cluster again, if it has ended because its file has changed.
  std::optional<actors::Launch> sequel() const { return reloads_ ? std::optional(launch_) : std::nullopt; }

 private:
  struct Managed : Ward {
    using Ward::Ward;
    std::optional<Process> process;
    bool ending = false;
    bool succeeded = false;
    io::Kit kit;  ///< of a remote one
  };

  Managed& server() { return nodes_.front(); }

  Managed* find(const std::string& name) {
    const auto found = std::ranges::find_if(nodes_, [&](const Managed& node) { return node.entry.name == name; });
    return found == nodes_.end() ? nullptr : &*found;
  }

  bool trains() const { return launch_.job == actors::JobKind::train; }

  /// Peers need no server once they know each other, and then end by themselves.
  bool trains_unwatched() const {
    return unwatched_ && !deadline_ && now() < last_peer_due_ && !std::ranges::all_of(nodes_, &Managed::gone);
  }

  /// With no server to say so, the launcher must tell of a peer that is missing.
  void require_all_peers() {
    for (const Managed& node : nodes_) {
      if (!node.entry.is_site() || node.succeeded) continue;
      status_ = std::max(status_.value_or(0), 1);
      failure_ = node.entry.name + " did not finish, so the others' models may lack what its rows teach; train again";
    }
  }

  /// A remote client must be told the server's port.
  bool may_start(const Managed& node) const {
    return node.start_at && !deadline_ && (listening_ || !is_remote(node.entry));
  }

  void start(Managed& node) {
    actors::Launch launch = launch_;
    launch.restarts = node.on_start(now());
    launch.last_status = launch_.stay ? status_.value_or(-1) : -1;
    node.ending = false;
    const auto log = [this, &node](const std::string& line) {
      node.on_log(line);
      progress_.on_log(line);
    };
    const auto output = [this, &node](const std::string& line) {
      if (line.empty()) node.on_pulse(now());
      if (!line.empty() && &node == &server()) on_event(io::Json::parse(line, nullptr, false));
    };
    node.process.emplace(
        command_for_node(cluster_, node.entry, launch, listening_.value_or(listening_address(cluster_))), output, log);
    if (is_remote(node.entry))
      node.process->write(write_briefing(cluster_, cluster_text_, node.entry.name, node.kit, listening_->port));
  }

  void end(Managed& node, const std::string& reason) {
    if (!node.process || std::exchange(node.ending, true)) return;
    say("warning", fmt::format("ending {}, as {}", node.entry.name, reason));
    node.process->kill();
  }

  void wait() {
    std::vector<pollfd> watched{{signals_.descriptor(), POLLIN}};
    Time until = std::min(now() + std::min(progress_.interval(), watch_.interval()), deadline_.value_or(Time::max()));
    for (const Managed& node : nodes_) {
      if (node.process) node.process->watch(watched);
      if (may_start(node)) until = std::min(until, *node.start_at);
    }
    poll(watched.data(), watched.size(), std::max(0, int(std::ceil(1000 * (until - now()).count()))));
  }

  void on_event(const io::Json& event) {
    if (!event.is_object()) return;
    progress_.on_event(event);
    const std::string kind = event["event"];
    if (kind == "listening") listening_ = config::parse_address(event["address"].get<std::string>());
    if (kind == "start" || kind == "pause") launch_.paused = event["paused"];
    if (kind == "start" && !deadline_) {
      if (std::exchange(status_, std::nullopt))
        for (Managed& node : nodes_) node.revive(now());
    }
    if (kind == "reload") {
      reloads_ = true;
      launch_.started_by = event["started_by"];
    }
    if (Managed* node = kind == "node" ? find(event["name"]) : nullptr)
      node->watched = event["state"] != "waiting" && event["state"] != "down";
    // Where it would not be replaced, a stalled site may still come back by itself.
    if (Managed* node = kind == "restart_wanted" ? find(event["node"]) : nullptr;
        node && cluster_.supervision.max_restarts > 0)
      end(*node, event["reason"]);
    if (kind == "finished") {
      status_ = event["exit_status"];
      failure_.clear();
      progress_.clear();
      if (status_ == 0) succeeded_(cluster_, event["summary"]);
    }
    if ((kind == "closing" || kind == "reload") && !deadline_) deadline_ = now() + Seconds(2);
  }

  void on_exit(Managed& node, int status) {
    node.process.reset();
    node.succeeded = status == 0;
    const bool is_server = &node == &server();
    if (deadline_ || (status_ && !unwatched_ && !launch_.stay)) {
      node.gone = true;
      return;
    }
    const std::string what = node.on_exit(status, now());
    if (trains() && !is_server && status == 0 && !unwatched_) give_up_watching();
    if (!node.gone) {
      say("warning", what);
    } else if (is_server && trains() && listening_ && status > 2) {
      unwatched_ = true;
      say("warning", what + "; training goes on, without events or a summary");
    } else if (unwatched_) {
      status_ = std::max(status_.value_or(0), status > 2 ? 1 : status);
      last_peer_due_ = std::min(last_peer_due_, now() + cluster_.supervision.patience);
    } else if (is_server) {
      status_ = status == 2 ? 2 : 1;
      if (status != 2) failure_ = what + "; run the job again to resume it";
    } else if (node.entry.is_site() && launch_.stay && server().process) {
      say("warning", what + "; the next job starts it again");
      server().process->write(fmt::format("{} {}\n", messages::Command::job_only, what));
    } else if (node.entry.is_site() && !(trains() && status > 2 && node.has_run())) {
      stop(status == 2 ? 2 : 1, what);
    } else {
      say("warning", what + "; going on without it");
    }
  }

  /// A peer has its model and has left, so no server could finish the job.
  void give_up_watching() {
    say("warning", "training has ended while the server was away, so there is no summary");
    unwatched_ = server().gone = true;
    server().start_at.reset();
    if (server().process) server().process->kill();
    server().process.reset();
  }

  void stop(int status, const std::string& reason) {
    if (deadline_) return;
    deadline_ = now() + Seconds(2);
    if (!status_ || unwatched_) {
      status_ = status;
      failure_ = reason;
    }
    if (server().process) return server().process->write(fmt::format("{} {}\n", status, reason));
    server().gone = true;
  }

  /// The server is gone, and has not said how the job ended.
  void record_failure() {
    say("error", failure_);
    if (listening_ && !unwatched_)
      io::OutputFolder(cluster_.job.output).fail({{"version", 1}, {"status", "failed"}, {"error", failure_}});
  }

  void say(std::string_view level, const std::string& text) {
    progress_.on_log(fmt::format("labelmesh: {}: {}", level, text));
  }

  const config::Cluster& cluster_;
  const std::string cluster_text_ = io::read_file(cluster_.file);
  actors::Launch launch_;
  Succeeded succeeded_;
  actors::Watch watch_;
  Signals signals_;
  Progress progress_;
  std::list<Managed> nodes_;
  std::optional<config::Address> listening_;  ///< a restarted server takes the same port
  bool reloads_ = false;
  bool unwatched_ = false;  ///< training has lost its server for good
  Time last_peer_due_ = Time::max();
  std::optional<int> status_;
  std::string failure_;           ///< until the server has reported it
  std::optional<Time> deadline_;  ///< for the nodes to end by themselves
};

}  // namespace

int launch_cluster(const config::Cluster& cluster, actors::Launch launch, const Succeeded& succeeded) {
  for (config::Cluster today = cluster;; today = config::load_cluster(cluster.file)) {
    io::provision_if_needed(today);
    Launcher launcher(today, launch, succeeded);
    const int status = launcher.run();
    if (!launcher.sequel()) return status;
    launch = *launcher.sequel();
  }
}

}  // namespace labelmesh::tools
