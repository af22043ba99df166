#include "tools/launcher/launcher.hpp"

#include <csignal>
#include <list>

#include <sys/signalfd.h>
#include <unistd.h>

#include "actors/restart_policy.hpp"
#include "io/trust/site_key.hpp"
#include "tools/launcher/node_command.hpp"
#include "tools/launcher/progress.hpp"

namespace labelmesh::tools {
namespace {

using actors::now;
using actors::Seconds;
using actors::Time;

/// Turns signals into something to poll, for as long as it lives.
class Signals {
 public:
  Signals() {
    sigset_t caught;
    sigemptyset(&caught);
    for (const int each : {SIGCHLD, SIGINT, SIGTERM, SIGPIPE}) sigaddset(&caught, each);
    sigprocmask(SIG_BLOCK, &caught, &before_);
    descriptor_ = io::Descriptor(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC));
  }
  ~Signals() {
    interrupted();
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  int descriptor() const { return descriptor_.get(); }

  bool interrupted() const {
    bool found = false;
    for (signalfd_siginfo signal{}; read(descriptor_.get(), &signal, sizeof signal) > 0;)
      found |= signal.ssi_signo == SIGINT || signal.ssi_signo == SIGTERM;
    return found;
  }

 private:
  sigset_t before_{};
  io::Descriptor descriptor_;
};

/// The top of the supervision tree: it does for processes what a node's supervisor does for actors.
class Launcher {
 public:
  Launcher(const config::Cluster& cluster, actors::Launch launch, std::function<void(const io::Json&)> succeeded)
      : cluster_(cluster), launch_(std::move(launch)), succeeded_(std::move(succeeded)) {
    launch_.run = fmt::format("{:016x}", io::random_number());
    add({.name = std::string(config::server_name)});
    for (const auto& client : cluster.clients)
      if (client.start == config::Start::automatic && (client.is_site() || !trains())) add(client);
  }

  int run() {
    while ((!server().gone || trains_unwatched()) && !(deadline_ && now() > *deadline_)) {
      for (Managed& node : nodes_)
        if (node.start_at && now() >= *node.start_at && !deadline_) start(node);
      wait();
      if (signals_.interrupted()) stop(1, "the run was interrupted");
      for (Managed& node : nodes_)
        if (const auto status = node.process ? node.process->read() : std::nullopt) on_exit(node, *status);
      progress_.draw();
    }
    for (Managed& node : nodes_)
      if (node.process) node.process->kill();
    return status_.value_or(1);
  }

 private:
  struct Managed {
    Managed(config::Client entry, std::int64_t max_restarts) : entry(std::move(entry)), policy(max_restarts) {}

    config::Client entry;
    actors::RestartPolicy policy;
    std::optional<Time> start_at = now();
    std::int64_t starts = 0;
    bool gone = false;  ///< for good
    std::optional<Process> process;
  };

  void add(const config::Client& entry) {
    nodes_.emplace_back(entry, cluster_.supervision.max_restarts);
  }

  Managed& server() { return nodes_.front(); }

  bool trains() const { return launch_.job == actors::JobKind::train; }

  /// Peers need no server once they know each other, and then end by themselves.
  bool trains_unwatched() const { return unwatched_ && !deadline_ && !std::ranges::all_of(nodes_, &Managed::gone); }

  void start(Managed& node) {
    actors::Launch launch = launch_;
    launch.restarts = node.starts++;
    node.start_at.reset();
    const Process::OnLine log = [this](const std::string& line) { progress_.on_log(line); };
    const Process::OnLine event = [this](const std::string& line) { on_event(io::Json::parse(line, nullptr, false)); };
    node.process.emplace(command_for_node(cluster_, node.entry, launch, server_address_), &node == &server() ? event : log, log);
  }

  void wait() {
    std::vector<pollfd> watched{{signals_.descriptor(), POLLIN}};
    Time until = std::min(now() + progress_.interval(), deadline_.value_or(Time::max()));
    for (const Managed& node : nodes_) {
      if (node.process) node.process->watch(watched);
      if (node.start_at && !deadline_) until = std::min(until, *node.start_at);
    }
    poll(watched.data(), watched.size(), std::max(0, int(std::ceil(1000 * (until - now()).count()))));
  }

  void on_event(const io::Json& event) {
    if (!event.is_object()) return;
    progress_.on_event(event);
    const std::string kind = event["event"];
    if (kind == "listening") server_address_ = event["address"];
    if (kind == "start" || kind == "pause") launch_.paused = event["paused"];
    if (kind == "start" && !deadline_) status_.reset();
    if (kind == "restart_wanted")
      for (const Managed& node : nodes_)
        if (node.entry.name == event["node"].get<std::string>() && node.process) {
          say("warning", fmt::format("ending {}, as {}", node.entry.name, event["reason"].get<std::string>()));
          node.process->kill();
        }
    if (kind == "finished") {
      status_ = event["exit_status"];
      progress_.clear();
      if (status_ == 0) succeeded_(event["summary"]);
    }
    if (kind == "closing" && !deadline_) deadline_ = now() + Seconds(2);
  }

  void on_exit(Managed& node, int status) {
    node.process.reset();
    // A job that has ended, aborted or not, must not begin again with a new server.
    const bool over = deadline_ || (status_ && !unwatched_ && (&node == &server() || !launch_.stay));
    const auto delay = over || status <= 2 ? std::nullopt : node.policy.after_failure(now());
    if (delay) {
      say("warning", fmt::format("{} {}; restarting it", node.entry.name, describe_exit(status)));
      node.start_at = now() + *delay;
      return;
    }
    node.gone = true;
    if (over) return;
    const std::string what = status == 2 ? fmt::format("{} cannot start with this input; the line above says why", node.entry.name)
                                         : fmt::format("{} {} and is not restarted again", node.entry.name, describe_exit(status));
    if (&node == &server() && trains() && status > 2) {
      unwatched_ = true;
      say("warning", what + "; training goes on, without events or a summary");
    } else if (unwatched_) {
      status_ = std::max(status_.value_or(0), status > 2 ? 1 : status);
    } else if (&node == &server()) {
      status_ = status == 2 ? 2 : 1;
      if (status != 2) say("error", what + "; run the job again to resume it");
    } else if (node.entry.is_site() && !(trains() && status > 2)) {
      stop(status == 2 ? 2 : 1, what);
    } else {
      say("warning", what + "; going on without it");
    }
  }

  static std::string describe_exit(int status) {
    if (status > 128 && status < 128 + NSIG) return fmt::format("was ended by signal {}", status - 128);
    return fmt::format("ended with status {}", status);
  }

  void stop(int status, const std::string& reason) {
    if (deadline_) return;
    deadline_ = now() + Seconds(2);
    if (!status_ || unwatched_) status_ = status;
    if (server().process) return server().process->write(fmt::format("{} {}\n", status, reason));
    say("error", reason);
    server().gone = true;
  }

  void say(std::string_view level, const std::string& text) { progress_.on_log(fmt::format("labelmesh: {}: {}", level, text)); }

  const config::Cluster& cluster_;
  actors::Launch launch_;
  std::function<void(const io::Json&)> succeeded_;
  Signals signals_;
  Progress progress_;
  std::list<Managed> nodes_;
  std::string server_address_;  ///< once it listens; a restarted server takes the same port
  bool unwatched_ = false;      ///< training has lost its server for good
  std::optional<int> status_;
  std::optional<Time> deadline_;  ///< for the nodes to end by themselves
};

}  // namespace

int launch_cluster(const config::Cluster& cluster, actors::Launch launch, const std::function<void(const io::Json&)>& succeeded) {
  io::provision(cluster);
  return Launcher(cluster, std::move(launch), succeeded).run();
}

}  // namespace labelmesh::tools
