#include "tools/launcher/node_process.hpp"

#include <fstream>
#include <iostream>
#include <thread>

#include <malloc.h>
#include <unistd.h>

#include "actors/actor.hpp"
#include "actors/client.hpp"
#include "actors/server/server_node.hpp"
#include "actors/supervisor.hpp"
#include "actors/training/training_actors.hpp"
#include "actors/watch.hpp"
#include "pipeline/job.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/training/setup.hpp"
#include "tools/launcher/narration.hpp"
#include "tools/report/reporter.hpp"

namespace labelmesh::tools {
namespace {

/// Rounds allocate the same large buffers again and again. Kept in the heap, they need no new pages each time.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_ARENA_MAX, 1);
}

void follow_launcher(actors::Node& node, std::function<void(int, const std::string&)> stop) {
  if (node.launch.run.empty()) return;
  std::thread([&node, stop = std::move(stop)] {
    int status = 0;
    for (std::string reason; std::getline(std::cin >> status >> std::ws, reason);) stop(status, reason);
    node.finish(1);
  }).detach();
}

/// Everything is written by now. CAF's own shutdown can wait for ever on a stalled peer, and a thread may be deep in
/// a computation that nobody needs.
[[noreturn]] void exit_when_finished(actors::Node& node) {
  const int status = node.wait_for_finish();
  std::_Exit(status);
}

/// For a server that no launcher will start again.
void start_anew(const actors::ServerNode& shared) {
  std::vector<std::string> words;
  std::ifstream command("/proc/self/cmdline");
  for (std::string word; std::getline(command, word, '\0');)
    if (word != "--paused") words.push_back(word);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  setenv("LABELMESH_PAUSED", shared.paused ? "true" : "false", 1);
  setenv("LABELMESH_STARTED_BY", shared.started_by.c_str(), 1);
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  execv("/proc/self/exe", arguments.data());
  spdlog::error("cannot start anew: {}; start the server again", std::strerror(errno));
}

[[noreturn]] void run_server(actors::Node& node, actors::Network& network) {
  (node.launch.job == actors::JobKind::train ? pipeline::check_training : pipeline::check_job)(node.cluster);
  const bool planning = node.launch.job == actors::JobKind::plan;
  io::OutputFolder output(planning ? node.cluster.job.output / ".plan" : node.cluster.job.output);
  io::EventLog events;
  Reporter reporter(node.cluster);
  actors::ServerNode shared{node, network, events, output,
                            [&](pipeline::JobContext& job) { reporter.remember(run_job(job)); }};
  events.listen([&](const io::Json& event) { reporter.on_event(event, shared.observer); });
  events.listen(narrate);
  if (!node.launch.run.empty())
    events.listen([](const io::Json& event) { std::cout << io::to_text(event) + '\n' << std::flush; });
  if (planning) shared.work = pipeline::plan_job;
  actors::start_server_node(shared);
  follow_launcher(node, [&shared](int status, const std::string& reason) {
    // The actor may be starting, or restarting.
    while (!shared.server.get()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    actors::tell(shared.server.get(),
                 messages::Command{messages::Command::Verb::stop, reason, double(status), [](const auto&) {}});
  });
  if (node.wait_for_finish() == actors::reloading && node.launch.by_hand()) start_anew(shared);
  exit_when_finished(node);
}

[[noreturn]] void run_client(actors::Node& node, actors::Network& network) {
  const auto spawn = [&](std::int64_t restarts) {
    return caf::actor_cast<caf::actor>(actors::spawn_client(node, network, restarts));
  };
  const auto supervisor = actors::spawn_supervisor(node, network, {{"client", spawn}});
  follow_launcher(node, [](int, const std::string&) {});
  exit_when_finished(node);
}

[[noreturn]] void run_peer(actors::Node& node, actors::Network& network) {
  actors::PeerNode shared{node, network};
  actors::start_peer_node(shared);
  follow_launcher(node, [](int, const std::string&) {});
  exit_when_finished(node);
}

}  // namespace

void run_node(actors::Node& node) {
  keep_freed_memory();
  std::cin.tie(nullptr);
  actors::start_logging(node.name);
  // The server, the encoder and the decoder run at once.
  const int threads = node.name == config::server_name ? 3 : 1;
  const actors::Watch watch(node.cluster.supervision.heartbeat_timeout, node.cluster.clients.size());
  actors::Network network(node.kit, watch.interval(), threads);
  if (network.identity().name != node.name)
    throw InputError(R"({} is the kit of "{}", not of "{}"; copy the right one)", node.kit.folder,
                     network.identity().name, node.name);
  if (node.name == config::server_name) run_server(node, network);
  // Without its audit log, a site can send nothing.
  if (node.cluster.client(node.name).is_site()) io::require_writable(node.cluster.job.output / node.name);
  if (node.launch.job == actors::JobKind::train) run_peer(node, network);
  run_client(node, network);
}

}  // namespace labelmesh::tools
