#include "actors/server/server_node.hpp"

#include <future>

#include <unistd.h>

#include "actors/client.hpp"
#include "actors/supervisor.hpp"
#include "actors/training/training_actors.hpp"

namespace labelmesh::actors {
namespace {

template <class Spawn>
Child child_of(ServerNode& shared, const std::string& name, Spawn spawn) {
  return {name, [&shared, name, spawn](std::int64_t restarts) {
            if (restarts > 0) ++shared.actor_restarts;
            shared.events.add("actor", {{"node", config::server_name}, {"actor", name}, {"restarts", restarts}});
            return caf::actor_cast<caf::actor>(spawn(shared, restarts));
          }};
}

}  // namespace

void start_server_node(ServerNode& shared) {
  const config::Cluster& cluster = shared.node.cluster;
  const auto admission = [&cluster](const io::Identity& caller) -> std::optional<std::string> {
    if (caller.role == io::Role::console) return std::nullopt;
    if (caller.role == io::Role::client && std::ranges::count(cluster.clients, caller.name, &config::Client::name) > 0) return std::nullopt;
    return fmt::format(R"(the server's cluster file has no {} named "{}"; ask its operator)", to_string(caller.role), caller.name);
  };
  const auto host = [&shared](const io::Identity& caller) {
    if (caller.role == io::Role::console) return caf::actor_cast<caf::actor>(shared.monitor.get());
    return caf::actor_cast<caf::actor>(shared.server.get());
  };
  Endpoint endpoint = server_endpoint(cluster, shared.node.kit);
  endpoint.address = cluster.server.listen;
  endpoint.address.port = shared.network.listen(endpoint, admission, host);

  shared.paused = shared.node.launch.paused;
  const bool training = shared.node.launch.job == JobKind::train;
  if (training && shared.node.launch.restarts == 0) keep_labelling_results(shared.output.path());
  shared.output.begin(shared.events, shared.node.launch.restarts > 0);
  observe_events(shared);
  shared.events.add("listening", {{"address", to_string(endpoint.address)}, {"pid", getpid()}, {"restarts", shared.node.launch.restarts}});
  const auto find_server = [&shared] { return shared.server.get(); };
  const Child monitor = child_of(shared, "monitor", [](ServerNode& s, auto) { return spawn_monitor(s); });
  shared.supervisor.set(spawn_supervisor(shared.node, shared.network, training ? std::vector{child_of(shared, "watcher", [](ServerNode& s, auto) { return spawn_watcher(s); }), monitor} : std::vector{
      child_of(shared, "server", [](ServerNode& s, auto) { return spawn_server(s); }),
      child_of(shared, "encoder", [](ServerNode& s, auto) { return spawn_encoder(s); }),
      child_of(shared, "decoder", [](ServerNode& s, auto) { return spawn_decoder(s); }),
      child_of(shared, "worker", [=](ServerNode& s, auto restarts) { return spawn_own_worker(s.node, s.network, restarts, find_server); }),
      monitor,
  }));
}

}  // namespace labelmesh::actors
